# Builds the Kokkos in Debian's source package of Trilinos, shared and with OpenMP. Debian's own
# binary has Serial only.

function(run_quietly folder)
  execute_process(COMMAND ${ARGN} WORKING_DIRECTORY "${folder}" RESULT_VARIABLE failed
                  OUTPUT_VARIABLE output ERROR_VARIABLE output)
  if(failed)
    message(FATAL_ERROR "${ARGN}\n${output}\nSet Kokkos_ROOT to use a Kokkos of your own.")
  endif()
endfunction()

# Uses the machine's own mirrors, with private lists so that it needs no root and changes nothing.
function(download_debian_source package work)
  find_program(APT_GET apt-get)
  if(NOT APT_GET)
    message(FATAL_ERROR "No Kokkos was found. Set Kokkos_ROOT to one built with -DBUILD_SHARED_LIBS=ON.")
  endif()
  execute_process(COMMAND ${APT_GET} indextargets --no-release-info --format
                          "deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)" "Identifier: Packages"
                  OUTPUT_VARIABLE sources)
  string(REPLACE "\n" ";" sources "${sources}")
  file(STRINGS /etc/os-release codename REGEX "^(VERSION|UBUNTU)_CODENAME=")
  list(TRANSFORM codename REPLACE ".*=" "")
  list(GET codename -1 codename)
  list(FILTER sources INCLUDE REGEX " ${codename} (main|universe)$")
  list(REMOVE_DUPLICATES sources)
  list(JOIN sources "\n" sources)

  file(MAKE_DIRECTORY "${work}/lists/partial" "${work}/cache" "${work}/none")
  file(WRITE "${work}/sources.list" "${sources}\n")
  set(apt ${APT_GET} -o "Dir::Etc::SourceList=${work}/sources.list" -o "Dir::Etc::SourceParts=${work}/none"
          -o "Dir::State::Lists=${work}/lists" -o "Dir::Cache=${work}/cache")
  # A vendor's repository may have no sources, which must not stop this.
  execute_process(COMMAND ${apt} update OUTPUT_QUIET)
  run_quietly("${work}" ${apt} source --download-only ${package})
endfunction()

function(build_debian_kokkos prefix)
  if(EXISTS "${prefix}/lib/cmake/Kokkos/KokkosConfig.cmake")
    return()
  endif()
  message(STATUS "No Kokkos was found: building Debian's")
  set(work "${prefix}-work")
  download_debian_source(trilinos "${work}")
  file(GLOB archive "${work}/trilinos_*.orig.tar.*")
  file(MAKE_DIRECTORY "${work}/source")
  run_quietly("${work}/source" tar -xf ${archive} --strip-components=3 --wildcards "*/packages/kokkos/*")

  # One file for each library: a wheel turns links into copies, and a copy could be loaded twice.
  cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
  run_quietly("${work}" ${CMAKE_COMMAND} -S source -B build -G "${CMAKE_GENERATOR}"
              "-DCMAKE_MAKE_PROGRAM=${CMAKE_MAKE_PROGRAM}" "-DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}"
              "-DCMAKE_INSTALL_PREFIX=${prefix}" -DCMAKE_INSTALL_LIBDIR=lib "-DCMAKE_INSTALL_RPATH=$ORIGIN"
              -DCMAKE_BUILD_TYPE=Release -DCMAKE_CXX_STANDARD=17 -DCMAKE_POLICY_VERSION_MINIMUM=3.5
              -DCMAKE_PLATFORM_NO_VERSIONED_SONAME=ON -DBUILD_SHARED_LIBS=ON -DKokkos_ENABLE_OPENMP=ON -DKokkos_ENABLE_SERIAL=ON)
  run_quietly("${work}" ${CMAKE_COMMAND} --build build --parallel ${cores} --target install)
  file(COPY "${work}/source/LICENSE" DESTINATION "${prefix}/share/kokkos")
  file(REMOVE_RECURSE "${work}")
endfunction()
