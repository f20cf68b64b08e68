import t from 'tap'
import { compareReleases, flavourOf } from '#agent/formats/kernel-release.ts'
import { defaultBootEntry } from '#agent/kubeadm/boot-entry.ts'
import { kernel } from '#checks/kernel-pending/collect.ts'
import { isOpen, parseWindow } from '#modules/kubeadm/maintenance/maintenance-window/window.ts'
import { needsRestarting } from '#modules/kubeadm/reboot/pending-reboot/plan.ts'
import { planners } from '../../support/modules.ts'
import { sampleCluster } from '../../support/sample-cluster.ts'
import { hostWith } from './fake-cluster.ts'

const [OLD, NEW] = ['6.1.0-9-amd64', '6.1.0-10-amd64']
const [EL_OLD, EL_NEW] = ['5.14.0-70.13.1.el9_0.x86_64', '5.14.0-362.8.1.el9_3.x86_64']
const EFI_DEFAULT = '/sys/firmware/efi/efivars/LoaderEntryDefault-4a67b082-0a4c-41cf-b6c7-440b29bb8c4f'

const grubHead = (choice) => `if [ "\${next_entry}" ] ; then
   set default="\${next_entry}"
else
   set default="${choice}"
fi
function load_video {
  insmod all_video
}
`
const menu = (linux, first, second) => `menuentry 'Linux' --class os $menuentry_id_option 'simple' {
	${linux} ${first} root=UUID=1 ro
}
submenu 'Advanced options' $menuentry_id_option 'advanced' {
	menuentry 'Linux, new' $menuentry_id_option 'new' {
		${linux} ${first}
	}
	menuentry 'Linux, old' $menuentry_id_option 'old' {
		${linux} ${second}
	}
}
`
const debian = (choice, grubenv = '') => ({
  '/boot/grub/grub.cfg': grubHead(choice) + menu('linux', `/boot/vmlinuz-${NEW}`, `/boot/vmlinuz-${OLD}`),
  '/boot/grub/grubenv': `# GRUB Environment Block\n${grubenv}\n####`,
})
const entries = (top) => ({
  [`${top}/loader/entries/m-0-rescue.conf`]: 'version 0-rescue-m\nlinux /vmlinuz-0-rescue-m\n',
  [`${top}/loader/entries/m-${EL_OLD}.conf`]: `title Old\nversion ${EL_OLD}\nlinux /m/${EL_OLD}/linux\n`,
  [`${top}/loader/entries/m-${EL_NEW}.conf`]: `title New\nlinux /vmlinuz-${EL_NEW}\n`,
})
const rhel9 = (grubenv) => ({
  ...entries('/boot'),
  '/boot/grub2/grub.cfg': `${grubHead('${saved_entry}')}insmod blscfg\nblscfg\nmenuentry 'UEFI' {\n fwsetup\n}\n`,
  '/boot/grub2/grubenv': grubenv,
})

t.test('releases are ordered as their packages are', async (t) => {
  for (const [older, newer] of [
    [OLD, NEW],
    [EL_OLD, EL_NEW],
    ['5.15.0-99-generic', '5.15.0-100-generic'],
    ['3.10.0-1160.el7.x86_64', '3.10.0-1160.2.1.el7.x86_64'],
    ['5.14.21-150500.55.7-default', '5.14.21-150500.55.19-default'],
    ['6.12.9+bpo-amd64', '6.12.38+deb13-amd64'],
    ['6.8.0-rc7', '6.8.0'],
  ]) {
    t.same(
      [compareReleases(older, newer), compareReleases(newer, older), compareReleases(older, older)],
      [-1, 1, 0],
      newer,
    )
    t.equal(flavourOf(older), flavourOf(newer))
  }
  t.same(['6.1.0-9-cloud-amd64', `${EL_NEW}+debug`, '5.15.0-3.el9uek.x86_64'].map(flavourOf), [
    '-cloud-amd64',
    '+debug',
    'uek',
  ])
})

t.test('the default boot entry', async (t) => {
  const loader = (text) => ({ ...entries('/efi'), '/efi/loader/loader.conf': text })
  const centos7 = grubHead('${saved_entry}') + menu('linuxefi', `/vmlinuz-${EL_NEW}`, `/vmlinuz-${EL_OLD}`)
  const suse = grubHead('0') + menu('linux', '/boot/vmlinuz', '')
  for (const [name, files, release] of [
    ['Debian', debian('0'), NEW],
    ['Debian, pinned by number', debian('1>1'), OLD],
    ['Ubuntu, pinned by title', debian('Advanced options>Linux, old'), OLD],
    ['Ubuntu, saved', debian('${saved_entry}', 'saved_entry=advanced>old'), OLD],
    ['a saved entry that does not count', debian('0', 'saved_entry=advanced>old'), NEW],
    ['a saved entry that is gone', debian('${saved_entry}', 'saved_entry=gone'), NEW],
    ['grub-reboot', debian('0', 'next_entry=1>1'), OLD],
    ['a script', debian('$chosen'), undefined],
    ['RHEL 9', rhel9(`saved_entry=m-${EL_NEW}`), EL_NEW],
    ['RHEL 9, pinned', rhel9(`saved_entry=m-${EL_OLD}`), EL_OLD],
    ['RHEL 9, by number', rhel9('saved_entry=1'), EL_OLD],
    ['CentOS 7', { '/boot/efi/EFI/centos/grub.cfg': centos7 }, EL_NEW],
    ['SUSE', { '/boot/grub2/grub.cfg': suse, '/boot/vmlinuz': { link: 'vmlinuz-6.4.0-1-default' } }, '6.4.0-1-default'],
    ['systemd-boot', loader('timeout 3\n'), EL_NEW],
    ['systemd-boot, a pattern', loader('default m-5.14.0-70*\n'), EL_OLD],
    ['bootctl set-default', { ...loader(''), [EFI_DEFAULT]: Buffer.from(`..m-${EL_OLD}.conf\0`, 'utf16le') }, EL_OLD],
    ['only a link', { '/boot/vmlinuz': { link: `vmlinuz-${OLD}` } }, OLD],
    ['nothing', {}, undefined],
  ]) {
    t.equal(defaultBootEntry((await hostWith(t, files)).files)?.release, release, name)
  }
})

t.test('which hosts need a reboot', async (t) => {
  const booted = {
    '/proc/sys/kernel/osrelease': `${OLD}\n`,
    '/proc/sys/kernel/random/boot_id': 'b',
    [`/boot/vmlinuz-${OLD}`]: '',
  }
  const upgraded = { [`/boot/vmlinuz-${NEW}`]: '' }
  const note = (kernel, from) => ({
    '/var/lib/nodemend/notes/reboot.json': JSON.stringify({ format: 1, kernel, from }),
  })
  const pending = async (files, args = {}) => planners.pending_reboot(args, await hostWith(t, { ...booted, ...files }))
  for (const [files, result] of [
    [{ '/boot/vmlinuz-6.2.0-1-rt-amd64': '', [`/boot/vmlinuz-${NEW}.old`]: '' }, { needed: false }],
    [upgraded, { needed: true, kernel: NEW, reason: `${OLD} runs, and ${NEW} is to boot` }],
    [{ ...upgraded, ...debian('1>1') }, { needed: false }],
    [
      { '/run/reboot-required': '', '/run/reboot-required.pkgs': 'libc6\nlibc6\n' },
      { needed: true, reason: /by libc6$/ },
    ],
    [{ '/run/reboot-needed': '' }, { needed: true, kernel: OLD }],
    [note(OLD, 'a'), { needed: false, unverified: true }],
    [{ ...upgraded, ...note(NEW, 'b') }, { needed: true }],
  ]) {
    t.match((await pending(files)).result, result)
  }
  await t.rejects(pending({ ...upgraded, ...note(NEW, 'a') }), { message: /came back on/ })
  t.match(await pending({ ...upgraded, ...note(NEW, 'a') }, { again: true }), { result: { needed: true } })
  for (const stdout of [
    'Core libraries or services have been updated since boot-up:\n  * glibc\n\nReboot is required to fully utilize these updates.\n',
    'Core libraries or services have been updated:\n  glibc -> 2.17-326.el7\n\nReboot is required to ensure that your system benefits.\n',
  ]) {
    t.match(needsRestarting({ rc: 1, stdout }), /of glibc$/)
  }
  t.equal(needsRestarting({ rc: 1, stdout: '' }), undefined)
})

t.test('what keeps a node from coming back', async (t) => {
  const fstab = { '/etc/fstab': '# /old none swap sw\nUUID=a-b none swap sw 0 0\n' }
  const bridged = {
    '/proc/modules': 'br_netfilter 1 0\n',
    '/etc/cni/net.d/10.conf': '{"type":"flannel"}',
    [`/lib/modules/${NEW}/`]: '',
  }
  const forwarding = {
    '/proc/sys/net/ipv4/ip_forward': '1\n',
    '/usr/lib/sysctl.d/50-k8s.conf': 'net/ipv4/ip_forward = 1\n',
  }
  for (const [files, message] of [
    [debian('1>1'), /GRUB starts 6.1.0-9-amd64, not/],
    [{ [`/lib/modules/${OLD}/`]: '' }, /6.1.0-10-amd64 is missing/],
    [bridged, /loads br_netfilter/],
    [{ ...bridged, '/run/docker.sock': '' }, /loads br_netfilter/],
    [{ ...bridged, '/etc/modules-load.d/k8s.conf': 'overlay\nbr_netfilter\n' }],
    [{ ...bridged, [`/lib/modules/${NEW}/modules.dep`]: 'kernel/other.ko:\n' }, /lacks the module br_netfilter/],
    [fstab, /: UUID=a-b in \/etc\/fstab would/],
    [{ ...fstab, '/var/lib/kubelet/config.yaml': 'failSwapOn: false\n' }],
    [{ ...fstab, '/etc/systemd/system/dev-disk-by\\x2duuid-a\\x2db.swap': { link: '/dev/null' } }],
    [{ '/run/systemd/generator.late/swap.target.wants/dev-sda3.swap': '' }, /dev-sda3.swap/],
    [{ '/usr/lib/systemd/zram-generator.conf': '[zram0]\n' }, /zram/],
    [{ '/usr/lib/systemd/zram-generator.conf': '[zram0]\n', '/etc/systemd/zram-generator.conf': '' }],
    [forwarding],
    [{ ...forwarding, '/etc/sysctl.d/99-cis.conf': 'net.ipv4.ip_forward=0\n' }, /ip_forward/],
    [sampleCluster({ keys: 'ecdsa', notAfter: new Date(Date.now() - 1000) }).cp1, /apiserver.crt.*kubelet.conf/],
  ]) {
    const host = await hostWith(t, files)
    const check = (skip) => planners.check_boot({ kernel: NEW, skip }, host)
    if (message) t.throws(() => check([]), { code: 'refused', message })
    t.match(check(message ? ['boot_entry', 'modules', 'swap', 'sysctls', 'certificates'] : []), { unverified: Array })
  }
})

t.test('maintenance windows', async (t) => {
  // 2024-06-01 is a Saturday.
  for (const [window, time, open] of [
    ['sat,sun 2-5', '06-01T02:00', true],
    ['sat,sun 2-5', '06-01T05:00', false],
    ['Mon-Fri', '06-01T12:00', false],
    ['fri-mon', '06-02T12:00', true],
    ['friday 22:00-04:30', '06-01T04:29', true],
    ['sat 22:00-04:30', '06-01T04:29', false],
    [{ days: ['sun'], hours: '0-2', zone: 'Europe/Berlin' }, '06-01T22:30', true],
  ]) {
    t.equal(isOpen(parseWindow(window), new Date(`2024-${time}Z`)), open, `${JSON.stringify(window)} at ${time}`)
  }
  for (const bad of ['', 'someday', '25-26', '2-2', '1-2 3-4', 'Mars/Base', { day: 'sat' }, 5])
    t.equal(parseWindow(bad), undefined)
})

t.test('doctor takes a kernel of another flavour as pending only if it is the one to boot', async (t) => {
  const OTHER = '6.5.0-1-cloud-amd64'
  for (const [image, newest] of [
    [OTHER, OTHER],
    [OLD, undefined],
  ]) {
    const host = await hostWith(t, {
      '/proc/sys/kernel/osrelease': OLD,
      [`/boot/vmlinuz-${OTHER}`]: '',
      '/boot/grub/grub.cfg': grubHead(0) + menu('linux', `/boot/vmlinuz-${image}`, `/boot/vmlinuz-${OLD}`),
    })
    t.equal(kernel.read({ host }).newest, newest)
  }
})
