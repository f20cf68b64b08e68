import { basename } from 'node:path'
import type { Change, Host, Planner } from '#agent/api/plan.ts'
import { readModule } from '#agent/kubeadm/kernel-modules.ts'
import { readLimits } from '#agent/kubeadm/limits.ts'
import { isBare } from '#agent/kubeadm/node-units.ts'
import { liveSysctl, networkSysctls, protectedSysctls, readSysctls, type Sysctl } from '#agent/kubeadm/sysctls.ts'
import { LIMITS, MOST_PIDS, nearnessOf, type Limit } from '#protocol/shortage.ts'
import { FileEdits, OWN_MODULES } from '../file-edits.ts'
import type * as specs from './spec.ts'

const OWN_FILE = '90-nodemend.conf'
/** A limit is doubled, or raised to this if that is more. */
const AMPLE: Record<string, number> = {
  [LIMITS.instances]: 8192,
  [LIMITS.watches]: 524_288,
  [LIMITS.conntrack]: 262_144,
  [LIMITS.pids]: MOST_PIDS,
  [LIMITS.files]: 2_097_152,
}

export const prepareSysctls: Planner<typeof specs.prepareSysctls> = async (_args, host) => {
  const { files } = host
  const near = host.live ? (await readLimits(host)).filter((limit) => limit.setting in AMPLE && nearnessOf(limit)) : []
  const ofKubelet = protectedSysctls(host)
  const isWrong = ({ live, wanted }: Sysctl) => live !== undefined && live !== wanted
  const isOverridden = ({ atBoot, wanted }: Sysctl) => atBoot !== undefined && atBoot.value !== wanted
  const due = [
    // On a node, the runtime or the CNI may be what sets them. Before a join nothing does.
    ...networkSysctls(host).filter((each) => isWrong(each) || isOverridden(each) || isBare(host)),
    // With one of them lost, nothing is known to set the others.
    ...(ofKubelet.some((each) => isWrong(each) || each.isLostAtBoot) ? ofKubelet : []),
    ...near.flatMap((limit) => raised(host, limit)),
  ]
  const edits = new FileEdits(files)
  for (const sysctl of due) keepOverBoot(edits, sysctl)
  const conntrack = due.find(({ name }) => name === LIMITS.conntrack)
  // At boot, a sysctl of a module that is not loaded yet is passed over.
  if (conntrack && !readModule(files, 'nf_conntrack').returns)
    edits.append(OWN_MODULES, 'load nf_conntrack at boot', 'nf_conntrack')
  const wrong = host.live ? due.filter(isWrong) : []
  return {
    changes: [...edits.changes(), ...wrong.map(setInKernel)],
    waits: wrong.map(({ name, wanted }) => ({
      what: `${name} to be ${wanted}`,
      timeout: 5,
      until: () => liveSysctl(files, name) === wanted || `it is ${liveSysctl(files, name)}`,
    })),
    warnings: conntrack && [
      `kube-proxy sets ${conntrack.name} whenever it starts. Set \`conntrack.min\` to ${conntrack.wanted} in its ConfigMap too.`,
    ],
    result: { frees_kubelet: ofKubelet.some(isWrong) || near.some(({ refusal }) => refusal) },
  }
}

/** A file may already ask for more than the kernel has now. */
function raised({ files }: Host, { setting, max }: Limit): Sysctl[] {
  const [sysctl] = readSysctls(files, { [setting]: '' }) as [Sysctl]
  const enough = Math.max(AMPLE[setting]!, 2 * max, Number(sysctl.atBoot?.value) || 0)
  const wanted = setting === LIMITS.pids ? MOST_PIDS : enough
  return wanted > max ? [{ ...sysctl, wanted: String(wanted) }] : []
}

function keepOverBoot(edits: FileEdits, { name, wanted, atBoot, atReload }: Sysctl): void {
  const why = `${name}=${wanted}`
  const wrong = [atBoot, atReload].flatMap((line) => (line && line.value !== wanted ? line : []))
  for (const line of wrong.filter((each) => edits.isLocal(each)))
    edits.replace(line, why, (text) => text.replace(/(=[ \t]*)\S*/, (_, sign: string) => sign + wanted))
  if (atBoot && (atBoot.value === wanted || edits.isLocal(atBoot))) return
  // A package's file stays as it is, and one that is read after it corrects it.
  const rival = basename(atBoot?.path ?? '')
  const file = rival < OWN_FILE ? OWN_FILE : rival.replace(/\.conf$/, '_nodemend.conf')
  edits.append(`/etc/sysctl.d/${file}`, why, `${atBoot?.key ?? name} = ${wanted}`)
}

function setInKernel({ name, wanted, live }: Sysctl): Change {
  const setTo = (value: string) => ({ argv: ['sysctl', '-w', `${name}=${value}`] })
  return { kind: 'command', ...setTo(wanted), repeatable: true, undo: setTo(live!) }
}
