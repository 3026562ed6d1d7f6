# `cpack` makes one Debian package of the command, the viewer and the library.
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright COMPONENT manual)
install(DIRECTORY docs/ DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT manual)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The kerf authors")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# These are loaded when an input needs them, so dpkg-shlibdeps cannot find them.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libfontconfig1, libfreetype6, libfribidi0, libharfbuzz0b, libspng0, liblcms2-2, \
libjpeg62-turbo | libjpeg-turbo8, libzip4 | libzip4t64 | libzip5, zlib1g, fonts-liberation")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS openscad)
include(CPack)
