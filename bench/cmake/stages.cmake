# With CMAKE_UNITY_BUILD, each folder's files are compiled as one unit. Reading the standard headers is
# most of the work, so that is four times faster; the price is that private names are unique in a folder.
function(compile_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  foreach(source IN LISTS ARGN)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    get_source_file_property(own_options ${source} COMPILE_OPTIONS)
    if(source MATCHES "\\.cpp$" AND NOT own_options)
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
    endif()
  endforeach()
endfunction()

# add_stage(NAME DEPENDENCY...): a library of the sources in the folder NAME, less its tests.
function(add_stage name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${name}/*.cpp ${name}/*.cu)
  list(FILTER sources EXCLUDE REGEX "^${name}/tests/")
  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} PUBLIC ${ARGN})
  compile_by_folder(${name} ${sources})
endfunction()
