# Installs the notices of the libraries that are compiled or linked into kerf's binaries, where Debian's packages
# provide them. scripts/build-wheel adds those of the wheel's shared libraries.
if(SKBUILD)
  set(destination DESTINATION ${SKBUILD_METADATA_DIR}/licenses COMPONENT python)
  file(GLOB nanobind_license ${nanobind_DIR}/../../nanobind-*.dist-info/licenses/LICENSE)
  install(FILES ${nanobind_license} ${destination} RENAME nanobind)
  install(FILES ${nanobind_DIR}/../ext/robin_map/include/tsl/robin_growth_policy.h ${destination} RENAME robin-map)
else()
  set(destination DESTINATION ${CMAKE_INSTALL_DOCDIR}/licenses COMPONENT manual)
endif()

foreach(package libcli11-dev libfast-float-dev libgif-dev libglm-dev libhwy-dev libimgui-dev libpugixml-dev libwebp-dev
                libxxhash-dev nlohmann-json3-dev)
  file(REAL_PATH /usr/share/doc/${package}/copyright file)
  install(FILES ${file} ${destination} RENAME ${package} OPTIONAL)
endforeach()

if(KERF_HAS_CUDA)
  # For the CUDA runtime and CUB, from the toolkit's installer or from its Python packages.
  file(GLOB cuda_license ${CUDAToolkit_BIN_DIR}/../EULA.txt
                         ${CUDAToolkit_BIN_DIR}/../dist-info/nvidia_cuda_runtime-*/licenses/License.txt)
  if(cuda_license)
    install(FILES ${cuda_license} ${destination} RENAME cuda)
  endif()
endif()
