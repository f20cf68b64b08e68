import type { ChangeOf } from '#protocol/change.ts'
import type { ChangeHandler } from '../changes/handler.ts'
import { awaitCondition } from '../changes/wait.ts'
import { etcdUnitSettles, findEtcdUnit } from '../kubeadm/running-etcd.ts'
import { isUnitHeld } from '../kubeadm/stopped-pods.ts'
import { showUnit } from '../os/systemd.ts'
import { run } from './run.ts'

/** systemd kills what has not ended after 90 s. */
const STOP_SECONDS = 120

export const restartEtcd: ChangeHandler<ChangeOf<'restart-etcd'>> = {
  live: true,
  summary: ({ service }) => `restart ${service}.service`,
  undo: { replay: (change) => change },
  async apply({ service }, host) {
    if (isUnitHeld(host, service)) return
    const unit = `${service}.service`
    const before = await showUnit(host, unit)
    if (before.NeedDaemonReload === 'yes') await run(host, 'systemctl', 'daemon-reload')
    if (before.ActiveState === 'failed') await run(host, 'systemctl', 'reset-failed', unit)
    // It reports that it is ready only once it has a quorum, for which other members may have to restart too.
    await run(host, 'systemctl', 'restart', '--no-block', unit)
    const until = async () => (await showUnit(host, unit)).InvocationID !== before.InvocationID || 'it has not'
    const hint = `Look at \`journalctl -u ${service}\`.`
    await awaitCondition({ what: `${unit} to start again`, timeout: STOP_SECONDS, until, hint }, host)
  },
  settle(_change, host) {
    const etcd = findEtcdUnit(host)
    return etcd && !isUnitHeld(host, etcd.service) ? [etcdUnitSettles(host, etcd)] : []
  },
}
