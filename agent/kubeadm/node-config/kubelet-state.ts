// The files in which kubelet keeps what it has given to pods. It makes each again if it is gone.
import { basename, join } from 'node:path'
import { isDict, parseJson } from '#lib/data.ts'
import { jsonFault } from '../../formats/json-fault.ts'
import { readKubelet } from '../kubelet.ts'
import type { Fault } from './examine.ts'
import { settingOf, type KubeletView } from './kubelet-view.ts'

interface StateFile {
  name: string
  /** The flag and the key that set the policy which the file records. */
  policy?: [flag: string, key: string]
  /** What is lost with the file. */
  loss?: string
}

const DEVICES = 'device-plugins/kubelet_internal_checkpoint'
const STATE_FILES: StateFile[] = [
  { name: 'cpu_manager_state', policy: ['cpu-manager-policy', 'cpuManagerPolicy'], loss: 'CPUs of their own' },
  { name: 'memory_manager_state', policy: ['memory-manager-policy', 'memoryManagerPolicy'], loss: 'pinned memory' },
  { name: 'allocated_pods_state' },
  { name: 'actuated_pods_state' },
  { name: 'pod_status_manager_state' },
  { name: 'dra_manager_state', loss: 'claimed devices' },
  { name: DEVICES, loss: 'devices' },
]
/** Only kubelet can check the sums, and compare the CPUs and the memory with the machine's. */
const REFUSED =
  /could not restore state from checkpoint|please drain (?:this )?node|checkpoint is corrupted|failed to get checkpoint/i

export async function badStateFile(view: KubeletView): Promise<Fault | undefined> {
  const { rootDir } = readKubelet(view)
  const present = STATE_FILES.filter(({ name }) => view.files.stat(join(rootDir, name))?.type === 'file')
  for (const file of present) {
    const path = join(rootDir, file.name)
    const text = view.files.readText(path)!
    const fault = faultIn(view, file, path, text) ?? (await refusalOf(view, file, path))
    if (!fault) continue
    const hadNone =
      file.policy &&
      /"policyName":"none"/i.test(text) &&
      !/static/i.test(settingOf(view.files, ...file.policy).value ?? '')
    return {
      kind: 'kubelet-state',
      subject: file.name,
      // kubelet goes on without that one.
      severity: file.name === DEVICES ? 'warning' : undefined,
      message: `kubelet cannot use its state file ${basename(path)}`,
      evidence: [fault],
      advice: 'Drain the node, remove the file, and restart kubelet.',
      cure: () => ({
        why: 'kubelet makes it again',
        setAside: path,
        warnings:
          file.loss && !hadNone
            ? [`If any pods on the node have ${file.loss}, recreate them: ${path} was the record of that.`]
            : [],
      }),
    }
  }
}

function faultIn({ files }: KubeletView, { policy }: StateFile, path: string, text: string): string | undefined {
  const state = parseJson(text)
  if (!isDict(state)) return path + jsonFault(text)
  if (!policy || typeof state.policyName !== 'string' || readKubelet({ files }).isConfigLost) return undefined
  const setting = settingOf(files, ...policy)
  const wanted = setting.value || 'none'
  // Any other word is a mistake in the setting, and no reason to give up the file.
  const differs =
    /^(?:none|static|besteffort)$/i.test(wanted) && state.policyName.toLowerCase() !== wanted.toLowerCase()
  return differs
    ? `${path} was written for the policy ${state.policyName}, and kubelet has ${wanted} (${setting.source()})`
    : undefined
}

async function refusalOf(view: KubeletView, { name }: StateFile, path: string): Promise<string | undefined> {
  const run = await view.lastRun()
  if (!run || view.files.stat(path)!.modified > run.ended) return undefined
  const manager = new RegExp(name.replace(/_state$/, '').replace('_', '[_ ]?'), 'i')
  const line = run.lines.findLast((each) => REFUSED.test(each) && manager.test(each))
  return (
    line &&
    `${path}: ${line
      .replace(/^.*?err="/, '')
      .replace(/,? please drain.*|"$/i, '')
      .slice(0, 300)}`
  )
}
