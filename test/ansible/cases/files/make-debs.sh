#!/bin/sh -e
# A signed repository in /srv/debs, served at 127.0.0.1:8099 together with a key server's answer.
mkdir -p /srv/debs/pks /srv/build/DEBIAN /srv/gnupg
cd /srv/debs
package() {
  printf 'Package: %s\nVersion: %s\nArchitecture: all\nSection: misc\nMaintainer: none\nDescription: none\n%b' "$@" >../build/DEBIAN/control
  SOURCE_DATE_EPOCH=1 dpkg-deb --build ../build "$1_$2.deb" >/dev/null
}
package made-base 1.0 ''
package made-tool 1.0 'Depends: made-base\n'
package made-tool 1.1 'Depends: made-base\n'
package made-tool 2.0 'Depends: made-base\n'
package made-rival 1.0 'Conflicts: made-tool\n'
printf '#!/bin/sh\ncat /usr/sbin/policy-rc.d >/srv/policy-seen || true\n' >../build/DEBIAN/postinst
chmod 755 ../build/DEBIAN/postinst
package made-daemon 1.0 ''
apt-ftparchive packages . >Packages
printf 'Package: made-source\nBinary: made-tool\nVersion: 1.0\nArchitecture: all\nBuild-Depends: made-base\nDirectory: .\n' >Sources
printf 'Checksums-Sha256:\n %064d 1 made-source.dsc\n' 0 >>Sources
apt-ftparchive -o APT::FTPArchive::Release::Origin=Made release . >../Release
export GNUPGHOME=/srv/gnupg
gpg --quiet --batch --passphrase '' --quick-generate-key made ed25519 sign never 2>/dev/null
gpg --clearsign <../Release >InRelease 2>/dev/null
gpg --armor --export >key.asc 2>/dev/null
gpgconf --kill all
gpg --no-default-keyring --keyring /usr/share/keyrings/debian-archive-bookworm-stable.gpg --armor --export >pks/lookup 2>/dev/null
systemd-run --quiet python3 -m http.server --bind 127.0.0.1 --directory /srv/debs 8099
curl --silent --retry 20 --retry-connrefused --retry-delay 1 --output /dev/null http://127.0.0.1:8099/
