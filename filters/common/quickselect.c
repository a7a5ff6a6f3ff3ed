#include "filters/common/quickselect.h"

/* Hoare's selection. */
float bp_quickselect(float *values, int count, int rank)
{
    for (int first = 0, last = count - 1; first < last;) {
        float pivot = values[rank];
        int left = first, right = last;
        while (left <= right) {
            while (values[left] < pivot)
                left++;
            while (values[right] > pivot)
                right--;
            if (left <= right) {
                float swapped = values[left];
                values[left++] = values[right];
                values[right--] = swapped;
            }
        }
        first = right < rank ? left : first;
        last = left > rank ? right : last;
    }
    return values[rank];
}
