import t from 'tap'
import { defaultBootEntry } from '#agent/kubeadm/boot-entry.ts'
import { planners } from '../../support/modules.ts'
import { hostWith } from './fake-cluster.ts'
import { blsEntry, grubenv, RHEL, RHEL_STUB, suse, SUSE_STUB, ubuntu, ubuntuStub } from './grub-samples.ts'

const [OLDEST, OLD, NEW] = ['70.13.1.el9_0', '362.8.1.el9_3', '427.13.1.el9_4'].map((each) => `5.14.0-${each}.x86_64`)
const [U_OLD, U_NEW] = ['6.8.0-99-generic', '6.8.0-100-generic']
const ID = '3f9c01d2'
const EFI = { '/sys/firmware/efi/': '' }
const ENTRIES = Object.assign({}, ...[OLDEST, OLD, NEW, `0-rescue-${ID}`].map((each) => blsEntry(ID, each)))
ENTRIES[`/boot/loader/entries/${ID}-0-rescue.conf`] = ENTRIES[`/boot/loader/entries/${ID}-0-rescue-${ID}.conf`]
delete ENTRIES[`/boot/loader/entries/${ID}-0-rescue-${ID}.conf`]

const saved = (release) => `saved_entry=${ID}-${release}`
const rhelIn = (folder, ...env) => ({
  ...ENTRIES,
  [`${folder}/grub.cfg`]: RHEL,
  [`${folder}/grubenv`]: grubenv(...env),
})
const rhel = (...env) => rhelIn('/boot/grub2', ...env)
const custom = (text, ...env) => ({ ...rhel(saved(NEW), ...env), '/boot/grub2/custom.cfg': text })
const ubuntuWith = (choice, ...env) => ({
  '/boot/grub/grub.cfg': ubuntu(choice, U_NEW, U_OLD),
  '/boot/grub/grubenv': grubenv(...env),
})

/** A release is expected, or a pattern for what the answer depends on. */
async function expectAll(t, cases) {
  for (const [name, files, expected] of cases) {
    const entry = defaultBootEntry((await hostWith(t, files)).files)
    if (expected instanceof RegExp) t.match([entry.release ?? 'none', entry.unknown], ['none', expected], name)
    else t.equal(entry?.release, expected, name)
  }
}

t.test("the RHEL family's grubenv and boot counter", (t) =>
  expectAll(t, [
    ['the saved entry', rhel(saved(NEW), 'boot_success=0'), NEW],
    ['an older one', rhel(saved(OLDEST)), OLDEST],
    ['by number', rhel('saved_entry=2'), OLDEST],
    ['by title', rhel(`saved_entry=Rocky Linux (${OLDEST}) 9.4 (Blue Onyx)`), OLDEST],
    ['one that is gone', rhel(saved('5.14.0-1.el9')), NEW],
    ['grub2-reboot', rhel(saved(NEW), 'next_entry=2'), OLDEST],
    ['no grubenv', { ...ENTRIES, '/boot/grub2/grub.cfg': RHEL }, NEW],
    ['tries are left', rhel(saved(NEW), 'boot_counter=1', 'boot_success=0'), NEW],
    ['none is left', rhel(saved(NEW), 'boot_counter=0', 'boot_success=0'), OLD],
    ['it has fallen back', rhel(saved(NEW), 'boot_counter=-1', 'boot_success=0'), OLD],
    ['the last boot went well', rhel(saved(NEW), 'boot_counter=0', 'boot_success=1'), NEW],
    ['the rescue entry', rhel('saved_entry=3'), /0-rescue/],
  ]),
)

t.test('the order of BLS entries', (t) => {
  const loader = (...entries) => Object.assign({ '/efi/loader/loader.conf': '' }, ...entries)
  const onEsp = (machine, release, more) => blsEntry(machine, release, more, '/efi')
  return expectAll(t, [
    ['GRUB goes by the file name, so by machine id first', { ...rhel(), ...blsEntry('99aa', OLDEST) }, OLDEST],
    ['a number is above letters', { ...rhel(), ...blsEntry('ffff', OLDEST) }, NEW],
    ['a debug kernel follows no sort-key', { ...rhel(), ...blsEntry(ID, OLD, 'sort-key a') }, NEW],
    ['a file without a kernel is no entry', { ...rhel(), '/boot/loader/entries/99-9-9.conf': 'title x\n' }, NEW],
    ['blsdir', { ...rhel('blsdir=/other/loader/entries'), ...blsEntry(ID, OLD, '', '/boot/other') }, OLD],
    ['systemd-boot, by sort-key', loader(onEsp('m', NEW, 'sort-key b'), onEsp('m', OLD, 'sort-key a')), OLD],
    ['then by version', loader(onEsp('a', NEW, 'sort-key a'), onEsp('b', OLD, 'sort-key a')), NEW],
    ['those without one last', loader(onEsp('m', NEW), onEsp('m', OLD, 'sort-key z')), OLD],
    [
      'and those out of tries',
      loader(onEsp('m', OLD), { [`/efi/loader/entries/m-${NEW}+0-3.conf`]: `version ${NEW}` }),
      OLD,
    ],
  ])
})

t.test('the grub.cfg that the firmware reaches', (t) => {
  const twoVendors = { ...EFI, ...rhelIn('/boot/efi/EFI/centos', saved(OLDEST)), ...rhelIn('/boot/efi/EFI/rocky') }
  const variable = (name) => `/sys/firmware/efi/efivars/${name}-8be4df61-93ca-11d2-aa0d-00e098032b8c`
  const bootedRocky = {
    [variable('BootCurrent')]: Buffer.from([6, 0, 0, 0, 10, 0]),
    [variable('Boot000A')]: Buffer.from('..Rocky\0\\EFI\\ROCKY\\shimx64.efi', 'utf16le'),
  }
  const stub = { '/boot/efi/EFI/rocky/grub.cfg': RHEL_STUB, '/boot/efi/EFI/rocky/grubenv': grubenv(saved(OLD)) }
  const both = { ...rhel(saved(OLD)), ...rhelIn('/boot/efi/EFI/redhat', saved(OLDEST)) }
  return expectAll(t, [
    ["RHEL 9's stub", { ...EFI, ...stub, ...rhel(saved(OLDEST)) }, OLDEST],
    ['a stub that leads nowhere', { ...EFI, ...stub }, /configfile/],
    ["RHEL 8's whole file, beside a stale one", { ...EFI, ...both }, OLDEST],
    ['the same disk under a BIOS', both, OLD],
    ['two vendors', twoVendors, /centos.*rocky/],
    ['of which the firmware names one', { ...twoVendors, ...bootedRocky }, NEW],
    ...['/boot/grub', '/grub', '/@/boot/grub'].map((folder) => [
      `Ubuntu's stub to ${folder}`,
      { ...EFI, '/boot/efi/EFI/ubuntu/grub.cfg': ubuntuStub(folder), ...ubuntuWith('1>1') },
      U_OLD,
    ]),
  ])
})

t.test("Ubuntu's menu", (t) =>
  expectAll(t, [
    ['the first', ubuntuWith('0'), U_NEW],
    ['by id', ubuntuWith('${saved_entry}', `saved_entry=gnulinux-advanced>gnulinux-${U_OLD}`), U_OLD],
    ['by title', ubuntuWith(`Advanced options for Ubuntu>Ubuntu, with Linux ${U_OLD}`), U_OLD],
    ['a title without its submenu', ubuntuWith(`Ubuntu, with Linux ${U_OLD}`), U_NEW],
    ['after a boot without initrd failed', ubuntuWith('0', 'initrdfail=1', 'prev_entry=1>1'), U_OLD],
  ]),
)

t.test('conditions', (t) =>
  expectAll(
    t,
    Object.entries({
      '[ $n -gt 9 -a $n -le 10 ]': true,
      'test $n -ne 10': false,
      '[ a = a -o a = b -a a = c ]': true,
      '[ ( a = a -o a = b ) -a a = c ]': false,
      '[ ! -z "$n" ]': true,
      '! [ "$n" != 10 ]': true,
      '[ $unset ]': true,
      '[ "$unset" ]': false,
      "[ '$n' = 10 ]": false,
      '[ \\$n = "\\$n" ]': true,
      '[ $words ]': false,
      '[ "$words" ]': true,
      '[ -e $prefix/empty -a ! -s $prefix/empty ]': true,
      '[ -f $prefix ]': false,
      '[ -d /loader/entries ]': true,
      '[ -f ($root)/flag ]': false,
      '[ $grub_cpu = arm64 -a a = b ]': false,
      '[ $grub_cpu = arm64 -o a = a ]': true,
    }).map(([condition, holds]) => [
      condition,
      { ...custom(`if ${condition}; then default=2; fi`, 'n=10', 'words=a = b'), '/boot/grub2/empty': '' },
      holds ? OLDEST : NEW,
    ]),
  ),
)

t.test('scripts', (t) =>
  expectAll(
    t,
    [
      ['function pick { set default=$1; }\npick 2', OLDEST],
      ['function unused {\n set default=2\n}', NEW],
      ['function f { if [ $1 = a ]; then return 1; fi; default=1; }\nif f a; then true; else n=2; fi; f=$n', NEW],
      ['function f { return 1; }\nif f; then default=1; elif true; then default=2; fi', OLDEST],
      ['menuentry other {\n set default=2\n}', NEW],
      ['for n in 1 2; do default=$n; done', OLDEST],
      ['n=0; m=1; while [ $n -lt 2 ]; do n=$m; m=2; done; default=$n', OLDEST],
      ['n=1; increment n; default=$n', /increment/],
      ['search --file --set=usb /flag; if [ "$usb" ]; then default=2; fi', /depends/],
      ['default=2; unset default', NEW],
      ['menuentry "1 old" { linux /vmlinuz-6.1; }; default="1 old"', /1 old/],
      ['default=2; load_env --skip-sig n', OLDEST],
      [`v=${OLD}\nmenuentry "a > b" --id=mine { linux \\\n /vmlinuz-$v; }\ndefault="a >> b"`, OLD],
      ['if keystatus --shift; then timeout=9; fi', NEW],
      ['if keystatus; then default=2; else default=2; fi', OLDEST],
      ['if keystatus; then default=1; fi; default=2', OLDEST],
      ['if cmostest 1:2; then default=2; fi', /cmostest 1:2/],
      ['cpuid -l; if [ $? = 0 ]; then n=2; fi; default=$n', /cpuid -l/],
      ['smbios --type 1 --set model; if [ "$model" = x ]; then default=2; fi', /smbios/],
      ['regexp -s 1:default (.) 2', /regexp/],
      ['if [ $HOUR -lt 6 ]; then default=2; fi', /HOUR/],
      ['if [ -f (hd1,1)/flag ]; then default=2; fi', /hd1,1/],
      ['function f { if cpuid -l; then return; fi; default=2; }; f', /cpuid/],
      ['if cpuid -l; then menuentry x { linux /vmlinuz-6.1; }; fi; default=x', /cpuid/],
      ['menuentry x { if cpuid -l; then linux /vmlinuz-6.1; else linux /vmlinuz-6.2; fi; }; default=x', /cpuid/],
      ['source (tftp)/more.cfg', /tftp/],
      ['source $prefix/custom.cfg', /does not end/],
      ['while true; do n=1; done', /does not end/],
      ['eval "default=2"', /eval/],
      ['if true; then default=2', /syntax.*custom.cfg/],
      ['default="2', /syntax/],
    ].map(([text, expected]) => [text, custom(text), expected]),
  ),
)

t.test('an entry that may not exist leaves the numbers after it unknown', (t) => {
  const first = { '/boot/grub2/user.cfg': 'if cpuid -l; then menuentry x { halt; }; fi' }
  return expectAll(t, [
    ['by number', { ...rhel('saved_entry=1'), ...first }, /cpuid/],
    ['by id', { ...rhel(saved(OLD)), ...first }, OLD],
  ])
})

t.test('what the repair makes of the default entry', async (t) => {
  const running = (release, files) =>
    hostWith(t, { '/proc/sys/kernel/osrelease': release, [`/boot/vmlinuz-${NEW}`]: '', ...files })
  const pending = async (release, files) => planners.pending_reboot({}, await running(release, files))
  t.match(await pending(OLD, rhel(saved(NEW))), { result: { needed: true, kernel: NEW } })
  t.match(await pending(NEW, rhel(saved(NEW))), { result: { needed: false } })

  const undecided = custom('if cmostest 1:2; then default=2; fi')
  t.match(await pending(OLD, undecided), { result: { needed: true, reason: /is installed$/ }, warnings: [/cmostest/] })
  t.match(await pending(NEW, undecided), { result: { needed: false, reason: /is the newest/ }, warnings: [/cmostest/] })
  const host = await running(OLD, undecided)
  const check = (...skip) => planners.check_boot({ kernel: NEW, skip }, host)
  t.throws(check, { code: 'refused', message: /cmostest/, hint: /skip_checks=boot_entry/ })
  t.doesNotThrow(() => check('boot_entry'))
})

t.test("SUSE's menu, with part of its environment outside the file", async (t) => {
  const releases = ['6.4.0-150600.23.7-default', '6.4.0-150600.21-default']
  const files = (...env) => ({
    ...EFI,
    '/proc/sys/kernel/osrelease': releases[0],
    '/boot/efi/EFI/sles/grub.cfg': SUSE_STUB,
    '/boot/grub2/grub.cfg': suse(...releases),
    '/boot/grub2/grubenv': grubenv(...env),
    '/.snapshots/grub-snapshot.cfg': 'submenu "Start bootloader from a read-only snapshot" {\n source /x.cfg\n}\n',
  })
  await expectAll(t, [
    ['by title', files('saved_entry=SLES'), releases[0]],
    ['in the submenu', files('saved_entry=1>1'), releases[1]],
    ['a snapshot', files('saved_entry=2'), /snapshot/],
    ['from files alone', files('env_block=512+1'), /outside grubenv/],
  ])
  const query = async ([tool]) => ({
    rc: Number(tool !== 'grub2-editenv'),
    stdout: 'env_block=512+1\nnext_entry=1>1\n',
  })
  const host = { ...(await hostWith(t, files('env_block=512+1'))), live: true, query }
  t.match(await planners.pending_reboot({}, host), { result: { reason: `${releases[1]} is to boot` } })
  await t.rejects(planners.check_boot({ kernel: releases[0], skip: [] }, host), { message: `starts ${releases[1]}` })
})
