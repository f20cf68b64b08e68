#!/bin/sh -e
# A repository in the current folder: two versions of compared-tool, which needs compared-base.
package() {
  mkdir -p build/DEBIAN
  printf 'Package: %s\nVersion: %s\nArchitecture: all\nMaintainer: none\nDescription: none\n%b' "$@" >build/DEBIAN/control
  dpkg-deb --build build "$1_$2.deb" >/dev/null
  cat build/DEBIAN/control
  printf 'Filename: ./%s\nSize: %s\n' "$1_$2.deb" "$(wc -c <"$1_$2.deb")"
  printf 'SHA256: %s\n\n' "$(sha256sum <"$1_$2.deb" | cut -d' ' -f1)"
}
{
  package compared-base 1.0 ''
  package compared-tool 1.0 'Depends: compared-base\n'
  package compared-tool 2.0 'Depends: compared-base\n'
} >Packages
echo "deb [trusted=yes] file:$PWD ./" >sources.list
echo "Dir::Etc::SourceList \"$PWD/sources.list\"; Dir::Etc::SourceParts \"$PWD/build\";" >apt.conf
