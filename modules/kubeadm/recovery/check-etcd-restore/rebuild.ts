// Decides whether a restore has to rebuild a control plane, and on which host.
import { overlap } from '#controller/run/aliases.ts'
import { refuse } from '#lib/errors.ts'
import type { BackupIndex } from '#lib/etcd/backup-format.ts'
import { listSome } from '#lib/words.ts'
import { hostsWhere, membersOf, type Survey } from '../survey.ts'

/** Only when no member is left. A host that an earlier run had not yet given all its files counts as fresh. */
export function chooseRebuildHost(survey: Survey, index: BackupIndex | undefined, wanted: string | undefined) {
  const begun = hostsWhere(survey, ({ note }) => note.rebuild?.hasFiles === false)
  const left = membersOf(survey).filter(({ host }) => !begun.includes(host))
  if (left.length > 0) {
    if (wanted === undefined || left.some(({ host }) => host === wanted)) return undefined
    refuse(
      `${left[0]!.host} still has an etcd member, so no control plane is rebuilt`,
      `Leave out rebuild_host. Once the cluster works, add ${wanted} with \`kubeadm join\`.`,
    )
  }
  const silent = Object.values(survey.silent).map((why) => `\n${why}`)
  const none = `No host that answers has an etcd member${silent.slice(0, 5).join('')}`
  if (!index) refuse(none, 'To rebuild a control plane, name an archive of backup-etcd. A snapshot alone has no CA.')
  const candidates = hostsWhere(survey, ({ isFresh, note }) => isFresh || note.rebuild?.hasFiles === false)
  const [plane] = hostsWhere(survey, ({ hasApiServer }) => hasApiServer).filter((host) => !begun.includes(host))
  if (plane)
    refuse(none, `${plane} has an API server. Add the hosts of its etcd to the inventory, or put back etcd's manifest.`)
  const isLike = (host: string) =>
    overlap([...survey.aliases[host]!, survey.hosts[host]!.node], [index.host, index.node, index.address ?? index.node])
  const chosen = wanted ?? begun[0] ?? (candidates.length === 1 ? candidates[0] : candidates.find(isLike))
  if (chosen !== undefined && candidates.includes(chosen)) return chosen
  if (candidates.length === 0)
    refuse(none, "To rebuild the control plane, add a host with kubeadm's packages to the inventory.")
  refuse(`The control plane can be rebuilt on ${listSome(candidates)}`, 'Name one of them with `-e rebuild_host=HOST`.')
}
