// Swap, modules, mounts, the clock, cgroup drivers and a full disk, each across a real reboot.
import t from 'tap'
import { ensureLab, inventory, kubectl, nodemend, on, spoilLab, unplug, until, vm } from '../lab/lab.ts'
import { becomesClean, runFix, showDoctor } from './doctoring.ts'
import { reboot } from './moving.ts'

await ensureLab('single')
spoilLab()
await vm('vm1')

const examine = (t) => showDoctor(t)
const exec = async (module: string, args: string) => {
  const { status, events } = await nodemend(['exec', 'vm1', '-i', inventory, '-m', module, '-a', args, '--json'])
  return [status, events.find(({ type }) => type === 'result').status]
}

async function boot() {
  await reboot('vm1')
  await vm('vm1')
}

async function isWellAfterBoot(t) {
  await boot()
  const id = await on('vm1', 'cat /proc/sys/kernel/random/boot_id')
  await kubectl('wait', 'node/vm1', `--for=jsonpath={.status.nodeInfo.bootID}=${id}`, '--timeout=180s')
  await becomesClean(t)
}

await t.test('a healthy machine on cgroup v2', (t) => becomesClean(t))

await t.test('swap, a module and a sysctl that a boot gets wrong', async (t) => {
  await on(
    'vm1',
    'fallocate -l 64M /swap; chmod 600 /swap; mkswap -q /swap; echo "/swap none swap sw 0 0" >> /etc/fstab',
  )
  await on(
    'vm1',
    'rm /etc/modules-load.d/kubernetes.conf; echo net.ipv4.ip_forward=0 > /etc/sysctl.d/zz-hardening.conf',
  )
  const checks = ['swap-at-boot', 'module-at-boot', 'sysctl-at-boot']
  const warned = await examine(t)
  for (const check of checks) t.equal(warned.find(check)?.severity, 'warning', check)

  await boot()
  const state = () =>
    on('vm1', 'swapon --noheadings --show=NAME; lsmod | grep -o ^br_netfilter; sysctl -n net.ipv4.ip_forward')
  t.equal(await state(), '/swap\n0', 'the faults are real')
  const seen = await examine(t)
  for (const check of checks) t.equal(seen.find(check)?.severity, 'error', check)
  await runFix(t, seen.find('swap-at-boot'))
  t.equal(await state(), 'br_netfilter\n1')
  await isWellAfterBoot(t)
  t.equal(await state(), 'br_netfilter\n1', 'and after a boot')
})

await t.test('modprobe and mount', async (t) => {
  await on('vm1', 'truncate -s 32M /data.img; mkfs.ext4 -q /data.img')
  const state = () =>
    on('vm1', 'lsmod | grep -o ^bonding; ls /sys/class/net | grep bond0; findmnt -no OPTIONS /data; true')
  for (const [wanted, mounted, expected] of [
    ['present', 'mounted', 'bonding\nrw,noatime'],
    ['absent', 'absent', ''],
  ]) {
    const due = [
      ['modprobe', `name=bonding params="max_bonds=0" state=${wanted} persistent=${wanted}`],
      ['mount', `path=/data src=/data.img fstype=ext4 opts=loop,noatime state=${mounted}`],
    ]
    for (const [module, args] of due) t.same(await exec(module, args), [0, 'changed'], args)
    t.equal(await state(), expected)
    await boot()
    t.equal(await state(), expected, 'and after a boot')
    for (const [module, args] of due) t.same(await exec(module, args), [0, 'ok'], `${args}, again`)
  }
})

await t.test('cgroup drivers that differ', async (t) => {
  const runc = '[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]'
  const input = `${runc}\n  runtime_type = "io.containerd.runc.v2"\n${runc.replace(']', '.options]')}\n  SystemdCgroup = true\n`
  await on('vm1', 'cat >> /etc/containerd/config.toml', { input })
  await boot()
  const { findings } = await examine(t)
  await runFix(
    t,
    findings.find(({ message, fix }) => /cgroup/.test(message) && fix),
  )
  await isWellAfterBoot(t)
})

await t.test('a clock that is years off', async (t) => {
  // The emulated clock keeps what it is set to until the power goes.
  await on('vm1', 'timedatectl set-time "$(date -d "+3 years" "+%F %T")"')
  await boot()
  const seen = await examine(t)
  t.same(seen.causes, ['wrong-clock vm1'], 'and not the certificates that seem expired')
  await on('vm1', 'sync')
  await unplug('vm1')
  await vm('vm1')
  await until(async () => Math.abs(Number(await on('vm1', 'date +%s')) - Date.now() / 1000) < 10)
  await isWellAfterBoot(t)
})

await t.test('a disk that logs have filled', async (t) => {
  await on(
    'vm1',
    'fallocate -l $(($(stat -f -c "%f * %S" /) - 20000000)) /var/log/app.log.1; cat /dev/zero > /var/log/app.log.2 2>/dev/null; touch -d yesterday /var/log/app.log.1',
  )
  await boot()
  const seen = await examine(t)
  t.equal(seen.find('disk-space')?.severity, 'error')
  await runFix(t, seen.find('disk-space'))
  t.equal(await on('vm1', 'ls /var/log/app.log.1 2>/dev/null; true'), '')
  await isWellAfterBoot(t)
})
