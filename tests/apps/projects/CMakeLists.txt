cmake_minimum_required(VERSION 3.16)
project(user C)

find_package(PkgConfig REQUIRED)
pkg_check_modules(OURS REQUIRED IMPORTED_TARGET sillage sillage-ctl sillage-dtrace)
add_executable(ours ours.c)
target_link_libraries(ours PkgConfig::OURS)

pkg_check_modules(UST REQUIRED IMPORTED_TARGET lttng-ust>=2.13)
add_executable(theirs theirs.c)
target_link_libraries(theirs PkgConfig::UST)

find_package(LTTngUST 2.13 REQUIRED)
add_executable(found theirs.c)
target_link_libraries(found LTTng::UST)
