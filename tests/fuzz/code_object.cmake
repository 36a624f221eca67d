add_dependencies(${target} runtime-images)
list(APPEND seeds "${PROJECT_BINARY_DIR}/tests/runtime/images")
