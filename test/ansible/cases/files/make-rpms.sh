#!/bin/sh -e
# A signed repository in /srv/rpms, with a group and a security notice, served at 127.0.0.1:8098. loose/ is not part of it.
mkdir -p /srv/rpms/repo /srv/rpms/loose /srv/rpm-gnupg /etc/yum.repos.d /etc/dnf/vars
echo 1 >/etc/dnf/vars/releasever
cd /srv/rpms
package() {
  printf 'Name: %s\nVersion: %s\nRelease: 1\nSummary: none\nLicense: none\nBuildArch: noarch\n%b\n%%description\n%%files\n' "$2" "$3" "$4" >/srv/made.spec
  rpmbuild --quiet -bb --define '_buildhost made' --define "_rpmdir $PWD/$1" --define "_rpmfilename $2-$3.rpm" /srv/made.spec
}
package repo made-base 1.0 'Provides: made-feature = 3'
package repo made-tool 1.0 'Requires: made-base'
package repo made-tool 2.0 'Requires: made-base'
package repo made-other 1.0 'Epoch: 2\nRecommends: made-extra'
package repo made-other 1.1 'Epoch: 2'
package repo made-extra 1.0
package repo made-rival 1.0 'Conflicts: made-tool'
package repo made-heir 1.0 'Obsoletes: made-loose < 2'
package loose made-loose 1.0
export GNUPGHOME=/srv/rpm-gnupg
gpg --quiet --batch --passphrase '' --quick-generate-key made rsa2048 sign never 2>/dev/null
rpmsign --addsign --define '_gpg_name made' --define '__gpg /usr/bin/gpg' repo/*.rpm loose/*.rpm >/dev/null 2>&1
package loose made-unsigned 1.0
cat >/srv/comps.xml <<END
<comps><group><id>made</id><name>Made Things</name><description/>
<packagelist><packagereq type="mandatory">made-extra</packagereq></packagelist></group></comps>
END
cat >/srv/updateinfo.xml <<END
<updates><update type="security" status="final"><id>MADE-1</id><pkglist><collection>
<package name="made-tool" epoch="0" version="2.0" release="1" arch="noarch"/></collection></pkglist></update></updates>
END
createrepo_c --quiet --groupfile /srv/comps.xml repo
modifyrepo_c /srv/updateinfo.xml repo/repodata
gpg --armor --detach-sign repo/repodata/repomd.xml 2>/dev/null
gpg --armor --export >key.asc 2>/dev/null
gpgconf --kill all
systemd-run --quiet python3 -m http.server --bind 127.0.0.1 --directory /srv/rpms 8098
curl --silent --retry 20 --retry-connrefused --retry-delay 1 --output /dev/null http://127.0.0.1:8098/
