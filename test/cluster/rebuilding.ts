// Control planes whose disks are gone, and the spare hosts that restore-etcd rebuilds them on.
import { add, kubectl, move, on, spoilLab, writeInventory } from '../lab/lab.ts'
import { assertWhole, backUp, DATA, run, succeed, write, written } from './recovering.ts'

const UNIT_PROGRAM = '/usr/local/bin/etcd'

/** The lab cannot remove one host, so it is emptied and moved out of the way. */
export async function deleteHost(host: string): Promise<void> {
  await on(
    host,
    `systemctl stop kubelet containerd etcd; pkill -KILL 'etcd|kube-|coredns|sleep'; rm -r /etc/kubernetes ${DATA}`,
  )
  await move(host, `10.213.0.20${host.at(-1)}`)
}

/** It follows the loss of cp2. `lost` is the name of cp3's member, which the cluster comes back without. */
export async function rebuildsOneOfSeveral(t, lost: string) {
  spoilLab()
  const kept = await write('cp1', 'rebuilt')
  await backUp(t, '-i', await writeInventory(['cp1']))
  await Promise.all(['cp1', 'cp3'].map(deleteHost))
  await add('cp9', '10.213.0.19')
  const restore = ['-i', await writeInventory(['cp9', 'w1']), '-e', 'backup=last']
  t.match(await run('restore-etcd', ...restore), { status: 1, text: new RegExp(`-e lost_members=${lost}`) })

  const program = await on('cp1', `[ ! -e ${UNIT_PROGRAM} ] || base64 -w0 ${UNIT_PROGRAM}`)
  if (program) await on('cp9', `base64 -d | install /dev/stdin ${UNIT_PROGRAM}`, { input: program })
  await succeed(t, 'restore-etcd', ...restore, '-e', `lost_members=${lost}`)
  t.same(await written('rebuilt'), kept)
  t.match(await kubectl('get', 'nodes', '-o', 'wide'), /cp1 +Ready .* 10\.213\.0\.19 [^]*\nw1 +Ready/)
  await assertWhole(t, ['cp9'])
}
