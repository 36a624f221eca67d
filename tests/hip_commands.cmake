# Writes hip/compile_commands.json, for clang-tidy and clangd. CMake's own database leaves out HIP sources,
# which custom commands compile. A source that is built in several ways appears in the first of them.

# Those that only a test or an example compiles are parsed as whole programs.
file(GLOB_RECURSE sources "${PROJECT_SOURCE_DIR}/examples/*.hip" "${PROJECT_SOURCE_DIR}/tests/*.hip")
_wavecheck_search_compiler(compiler gfx90a)
if(compiler)
  _wavecheck_program_command(command "${compiler}" gfx90a)
  foreach(source IN LISTS sources)
    _wavecheck_note_command("${source}" ${command} --cuda-host-only -Qunused-arguments)
  endforeach()
endif()

get_property(sources GLOBAL PROPERTY _wavecheck_hip_sources)
set(entries "")
foreach(source IN LISTS sources)
  get_property(folder GLOBAL PROPERTY "_wavecheck_hip_folder_${source}")
  get_property(arguments GLOBAL PROPERTY "_wavecheck_hip_command_${source}")
  list(APPEND arguments "-I${PROJECT_BINARY_DIR}/include" -c "${source}")
  list(TRANSFORM arguments REPLACE "([\\\"])" "\\\\\\1")
  list(JOIN arguments "\", \"" arguments)
  list(APPEND entries "{\"directory\": \"${folder}\", \"file\": \"${source}\", \"arguments\": [\"${arguments}\"]}")
endforeach()
list(JOIN entries ",\n" entries)
file(WRITE "${PROJECT_BINARY_DIR}/hip/compile_commands.json" "[\n${entries}\n]\n")
