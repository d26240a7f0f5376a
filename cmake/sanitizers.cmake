# For Clang. The build has libFuzzer's counters too, so that fuzzing needs no third one.

add_compile_options(-fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all)
add_link_options(-fsanitize=address,undefined)
add_compile_definitions(_GLIBCXX_ASSERTIONS)
# Clang blames the caller for a deprecated function that libstdc++ 12's `stable_sort` uses.
add_compile_options(-Wno-deprecated-declarations)

add_library(sanitizer_options OBJECT tests/sanitizer_options.cpp)
target_compile_definitions(sanitizer_options PRIVATE REPORTS="${PROJECT_BINARY_DIR}/reports")
link_libraries(sanitizer_options)
