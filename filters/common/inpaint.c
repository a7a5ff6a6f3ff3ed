#include "filters/common/inpaint.h"

void bp_inpaint_nodata(BpJob *job, BpPlanes planes)
{
    BpPlanes coarse =
        bp_job_allocate_planes(job, bp_div_up(planes.width, 2), bp_div_up(planes.height, 2), planes.count);
    BP_LAUNCH(job, inpaint_pull, bp_make_volume_grid(coarse), planes, coarse);
    if (bp_planes_get_area(coarse) > 1)
        bp_inpaint_nodata(job, coarse);
    BP_LAUNCH(job, inpaint_push, bp_make_volume_grid(planes), coarse, planes);
    bp_job_free(job, coarse.values);
}
