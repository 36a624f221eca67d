/* Built with no headers. `pointer` needs a relocation, and the launch's shape comes from hidden arguments or
 * from the dispatch packet, by version. */
#define DEVICE __attribute__((device))

DEVICE int counter = 41;
DEVICE int *pointer = &counter;

extern "C" __attribute__((global, amdgpu_flat_work_group_size(1, 256))) void describe(char small, int *output,
                                                                                      double wide) {
    output[0] = small;
    output[1] = static_cast<int>(wide);
    output[2] = *pointer;
    output[3] = __builtin_amdgcn_workgroup_size_x();
    output[4] = __builtin_amdgcn_workgroup_size_y();
    output[5] = static_cast<int>(__builtin_amdgcn_grid_size_x());
    output[6] = static_cast<int>(__builtin_amdgcn_grid_size_z());
}
