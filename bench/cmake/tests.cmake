find_package(Catch2 3 REQUIRED)
enable_testing()
add_custom_target(tests)
add_custom_target(test_tools)
add_dependencies(tests test_tools)

# The modelled server is test code: the program never links it.
add_stage(model core plan run)

# add_stage_tests(STAGE DEPENDENCY...): one program from STAGE/tests/*.cpp.
function(add_stage_tests stage)
  file(GLOB sources CONFIGURE_DEPENDS ${stage}/tests/*.cpp)
  if(NOT sources)
    return()
  endif()
  add_executable(${stage}_tests ${sources})
  compile_by_folder(${stage}_tests ${sources})
  target_link_libraries(${stage}_tests PRIVATE ${stage} ${ARGN} Catch2::Catch2WithMain)
  target_compile_definitions(${stage}_tests PRIVATE LANECHECK_REPOSITORY="${LANECHECK_REPOSITORY}")
  target_compile_options(${stage}_tests PRIVATE -O0)  # tests take longer to compile than to run
  add_test(NAME ${stage} COMMAND ${stage}_tests)
  add_dependencies(tests ${stage}_tests)
endfunction()

add_stage_tests(core)
add_stage_tests(settings)
add_stage_tests(survey)
add_stage_tests(prepare)
add_stage_tests(plan model)
add_stage_tests(measure plan)
add_stage_tests(judge model settings render)
# The laws judge thousands of reports, which takes minutes under the sanitizers.
if(NOT LANECHECK_SANITIZE)
  add_test(NAME laws COMMAND judge_tests [laws])
endif()
add_stage_tests(render model)
add_stage_tests(fleet model)
add_stage_tests(run model)
add_stage_tests(deliver model)
add_stage_tests(evidence model)
add_stage_tests(retest model)
add_stage_tests(boot model)

# Programs for the tests of the command line and for the documents' samples, one from each file.
file(GLOB tools CONFIGURE_DEPENDS testing/tools/*.cpp)
foreach(source IN LISTS tools)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE model)
  add_dependencies(test_tools ${name})
endforeach()
add_dependencies(run_tests host_gpu_worker)

include(cmake/fuzz.cmake)
