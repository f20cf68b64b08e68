// reboot-for-kernel on a machine with GRUB and two kernels from Debian.
import t from 'tap'
import { ensureLab, installKernel, kubectl, on, removeKernel, spoilLab, unplug, vm } from '../lab/lab.ts'
import { get, repair } from './disruption.ts'
import { doctor } from './doctoring.ts'

await ensureLab('single')
spoilLab()
await vm('vm1')

const running = () => on('vm1', 'uname -r')
const bootId = (host) => on(host, 'cat /proc/sys/kernel/random/boot_id')
const reboot = (variables = '') => repair('reboot-for-kernel', '', variables)
const OLD = await running()

await t.test('with one kernel, nothing is due', async (t) => {
  t.match(await reboot(), { status: 0, changes: { length: 0 } })
})

await on('vm1', 'echo GRUB_DEFAULT=saved > /etc/default/grub.d/saved.cfg; dpkg -i /opt/second-kernel.deb')
const NEW = await on('vm1', `ls /lib/modules | grep -vxF ${OLD}`)
const entryOf = (release) => `'Advanced options for Debian GNU/Linux>Debian GNU/Linux, with Linux ${release}'`

await t.test('a default that is not the wanted kernel is refused beforehand', async (t) => {
  await on('vm1', `grub-set-default ${entryOf(OLD)}`)
  const before = await bootId('vm1')
  const run = await reboot(`kernel=${NEW}`)
  t.match(run, { status: 1, changes: { length: 0 } })
  t.match(run.failure, OLD)
  t.match((await reboot()).stdout, NEW, 'without that variable, the run warns of the newer kernel')
  t.equal(await bootId('vm1'), before)
})

await t.test('a kernel that does not boot halts the rollout', async (t) => {
  const release = await installKernel('cp1')
  const before = await bootId('cp1')
  await on(
    'vm1',
    `cp /boot/initrd.img-${NEW} /root/initrd; echo > /boot/initrd.img-${NEW}; grub-reboot ${entryOf(NEW)}`,
  )
  const run = await reboot('allow_downtime=true reboot_timeout=60')
  t.comment(run.failure)
  t.match(run, { status: 1, failure: /waiting for a new boot/ })
  t.equal(await bootId('cp1'), before, 'the next host is left alone')
  await removeKernel('cp1', release)

  await unplug('vm1')
  await vm('vm1')
  t.equal(await running(), OLD, "GRUB's default brings the old kernel back")
  await on('vm1', `cp /root/initrd /boot/initrd.img-${NEW}; grub-set-default ${entryOf(NEW)}`)
  t.match(await reboot(), { status: 1, failure: /came back on/ }, 'it is not tried again unasked')
})

await t.test('the kernel changes', async (t) => {
  t.ok((await doctor('--limit', 'vm1')).find('kernel-pending'))
  t.match(await reboot('again=true'), { status: 0, failure: /^$/ })
  t.equal(await running(), NEW)
  const { spec, status } = await get('node', 'vm1')
  t.same([status.nodeInfo.kernelVersion, spec.unschedulable], [NEW, undefined])
  await kubectl('wait', '--for=condition=Ready', 'node/vm1', '--timeout=0')
  t.match(await reboot(), { status: 0, changes: { length: 0 } }, 'a second run changes nothing')
})
