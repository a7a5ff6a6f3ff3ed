/* All that CUDA's run-time asks of a libcuda.so.1 before it finds it too old. */
int cuDriverGetVersion(int *version);

int cuDriverGetVersion(int *version)
{
    *version = 11040;
    return 0;
}
