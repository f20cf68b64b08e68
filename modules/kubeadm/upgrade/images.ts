import type { Host } from '#agent/api/host.ts'
import { setKey } from '#agent/formats/yaml-edit.ts'
import { refuse } from '#lib/errors.ts'
import { withoutProxy } from '../reset/kubeadm.ts'
import { fetchedKubeadm } from './node-edits.ts'

/** This is also where a new kubeadm first reads the cluster's configuration. */
export async function imagesOf(host: Host, configuration: string, version: string): Promise<string[]> {
  const list = 'cat | "$1" config images list --config /dev/stdin'
  const { rc, stdout, stderr } = await host.query(['sh', '-c', list, 'sh', fetchedKubeadm(host, version).program], {
    stdin: setKey(configuration, ['kubernetesVersion'], version),
    env: withoutProxy(host),
  })
  if (rc === 0) return stdout.trim().split('\n')
  const said = stderr.split('\n').filter((line) => line && !/^[IW]\d{4} |stack trace/.test(line))
  refuse(
    `kubeadm ${version} does not take kubeadm-config: ${said.join(' ').slice(0, 500)}`,
    'Correct it with `kubectl -n kube-system edit configmap kubeadm-config`. If its format is too old, upgrade by fewer versions.',
  )
}
