wavecheck_add_kernels(kernels-codegen PORTABLE SOURCES codegen_maths.hip)

# Generated programs are compiled when their cases run, by the clang that builds the other kernels.
_wavecheck_choose_archs(archs)
_wavecheck_processors(processors ${archs})
list(FILTER processors EXCLUDE REGEX "^sm_")
set(rows "")
# Only the back end's level matters to an idiom. Where lld can set that alone, stack slots do not bury the idiom.
set(unoptimised -foffload-lto -Xoffload-linker --lto-CGO0)
foreach(processor IN LISTS processors)
  _wavecheck_compiler(compiler ${processor})
  _wavecheck_versions(versions "${compiler}" ${processor})
  string(REGEX MATCH "^[0-9]+" major "${versions_compiler}")
  string(APPEND rows "{\"${processor}\",\"${versions_clang}\",${major}},")
  _wavecheck_try(links "probe ${unoptimised}" "${compiler}" ${processor} "__attribute__((global)) void probe() {}"
    ${unoptimised} -Werror -c -o /dev/null)
  if(NOT links)
    set(unoptimised -O0)
  endif()
endforeach()
set_property(GLOBAL APPEND PROPERTY _wavecheck_probe_definitions "CODEGEN_COMPILERS=${rows}")

# Each idiom is built as LLVM gets it wrong, and as it gets it right; see docs/findings.md.
wavecheck_probe_hip(CODEGEN_HAS_WAVE_SHUFFLE [[
__attribute__((device)) int shuffle(int, int) __asm("llvm.amdgcn.wave.shuffle.i32");
__attribute__((global)) void probe(int *x) { *x = shuffle(x[0], x[1]); }]] LINK)
function(add_idioms name)
  wavecheck_add_kernels(kernels-codegen SOURCES idioms.hip NAME codegen_${name} OPTIONS -nogpuinc ${ARGN})
endfunction()
add_idioms(usual)
add_idioms(O0 ${unoptimised})
add_idioms(without_sdwa -mllvm -amdgpu-sdwa-peephole=0)
add_idioms(wave64 -DWITH_SHUFFLE WAVE64 REQUIRES HasPermLane64)
add_idioms(global_isel -DWITH_SHUFFLE -fglobal-isel -Wno-global-isel WAVE64 REQUIRES HasPermLane64)
