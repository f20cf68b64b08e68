import type { ChangeOf } from '../../../../protocol/change.ts'
import { etcdUnitSettles, findEtcdUnit } from '../../../cluster/running-etcd.ts'
import { showUnit } from '../../../host/systemd.ts'
import { awaitCondition } from '../../wait.ts'
import type { Kind } from '../kind.ts'
import { run } from './run.ts'

/** systemd kills what has not ended after 90 s. */
const STOP_SECONDS = 120

export const restartEtcd: Kind<ChangeOf<'restart-etcd'>> = {
  live: true,
  summary: ({ service }) => `restart ${service}.service`,
  undo: { replay: (change) => change },
  async apply({ service }, machine) {
    const unit = `${service}.service`
    const before = await showUnit(machine, unit)
    if (before.NeedDaemonReload === 'yes') await run(machine, 'systemctl', 'daemon-reload')
    if (before.ActiveState === 'failed') await run(machine, 'systemctl', 'reset-failed', unit)
    // It reports that it is ready only once it has a quorum, for which other members may have to restart too.
    await run(machine, 'systemctl', 'restart', '--no-block', unit)
    const until = async () => (await showUnit(machine, unit)).InvocationID !== before.InvocationID || 'it has not'
    const hint = `Look at \`journalctl -u ${service}\`.`
    await awaitCondition({ what: `${unit} to start again`, timeout: STOP_SECONDS, until, hint }, machine)
  },
  settle(_change, host) {
    const etcd = findEtcdUnit(host)
    return etcd ? [etcdUnitSettles(host, etcd)] : []
  },
}
