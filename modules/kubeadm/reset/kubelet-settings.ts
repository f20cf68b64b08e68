// What kubelet gets back of its flags and its config.yaml.
import { basename, join } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import type { Host } from '#agent/api/host.ts'
import { kubeletCommand } from '#agent/kubeadm/kubelet-command.ts'
import { KUBELET_DIR } from '#agent/kubeadm/kubelet.ts'
import { parseObject } from '#agent/kubeadm/yaml-object.ts'
import type { Dict } from '#lib/data.ts'
import { refuse } from '#lib/errors.ts'
import type { ClusterView, ResetRecord } from './model.ts'
import { whereIs } from './saved-files.ts'

export const KUBELET_CONFIG = join(KUBELET_DIR, 'config.yaml')

/** The names of those that the installed kubelet does not take. It reads its flags before it prints its version. */
export async function rejectedFlags(host: Host, flags: [name: string, value: string][]): Promise<string[]> {
  const [program = ''] = kubeletCommand(host.files)
  const takes = async (some: typeof flags) => {
    const words = some.map(([name, value]) => `--${name}=${value}`)
    return (await host.query([basename(program) === 'kubelet' ? program : 'kubelet', ...words, '--version'])).rc === 0
  }
  if (await takes(flags)) return []
  if (!(await takes([]))) refuse('kubelet does not run on this host', 'Install it.')
  const rejected: string[] = []
  for (const flag of flags) if (!(await takes([flag]))) rejected.push(flag[0])
  return rejected
}

/** `edits` are the settings in which the node's file differs from the cluster's. `kept` is there if it comes back. */
export function compareKubeletConfig(host: Host, record: ResetRecord, view: ClusterView) {
  const text = host.files.readText(whereIs(host, record, KUBELET_CONFIG))
  const config = parseObject<Dict>(text)
  if (config?.kind !== 'KubeletConfiguration') return { edits: [], damaged: text !== undefined }
  // kubeadm fills in these two on each node.
  const isFilledIn = (key: string) =>
    key === 'containerRuntimeEndpoint' || config[key] === '/run/systemd/resolve/resolv.conf'
  const edits = Object.keys(config).filter(
    (key) => !isFilledIn(key) && !isDeepStrictEqual(config[key], view.kubeletConfig?.[key]),
  )
  return { edits, kept: edits.length > 0 && !record.freshKubeletConfig ? { text: text!, config } : undefined }
}
