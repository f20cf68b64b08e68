// The lab on cgroup v2: a fleet inside the virtual machine.
import { execFileSync } from 'node:child_process'
import { dirname } from 'node:path'
import t from 'tap'
import { down, on, until, vm } from '../lab/lab.ts'
import { LAB_COMMAND, LAB_STATE } from '../lab/machine.ts'

await down()
await vm('vm1')

// The machine has no way out to build an image, so it gets this one. A fleet needs no Kubernetes.
const COPY = `tar -cP --exclude '*/opt/*.tar' --exclude '*/usr/bin/kube*' "$1" "$2"/key "$("$0" image)" | "$0" on vm1 tar -xP`
execFileSync('bash', ['-o', 'pipefail', '-c', COPY, LAB_COMMAND, dirname(LAB_COMMAND), LAB_STATE], { stdio: 'inherit' })
const inner = (command: string) => on('vm1', `LAB=${LAB_STATE} ${LAB_COMMAND} ${command}`)

await t.test('lab fleet', async (t) => {
  t.equal(await on('vm1', 'stat -fc %T /sys/fs/cgroup'), 'cgroup2fs')
  await inner('fleet 2')
  t.equal(await inner('on h2 systemctl is-system-running --wait'), 'running')
  const limited =
    'systemd-run -qP -p MemoryMax=64M --unit limited cat /sys/fs/cgroup/system.slice/limited.service/memory.max'
  t.equal(await inner(`on h1 ${limited}`), String(64 * 1024 * 1024), "a host's systemd has the controllers")

  const bootId = () => inner('on h1 cat /proc/sys/kernel/random/boot_id')
  const before = await bootId()
  await inner('on h1 systemctl reboot || true')
  await t.resolves(
    until(async () => (await bootId()) !== before),
    'a host reboots',
  )
  await inner('down')
  t.equal(await on('vm1', 'ls /sys/fs/cgroup | grep -c ^lab- || true'), '0', 'nothing is left')
})
