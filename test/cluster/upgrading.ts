// What the tests of upgrade-cluster, add-node and reconfigure share.
import { inventory, kubectl, on, startNodemend } from '../lab/lab.ts'
import { getJson } from './moving.ts'
import { outcomeOf } from './setting-addresses.ts'

export const MANIFESTS = '/etc/kubernetes/manifests'
export const UNCHANGED = { status: 0, failure: /^$/, changes: { length: 0 } }

export function commandFor(playbook: string, variables: object, ...flags: string[]): string[] {
  const hosts = flags.includes('-i') ? [] : ['-i', inventory]
  return ['run', playbook, ...hosts, '--yes', '--json', '-e', JSON.stringify(variables), ...flags]
}

export function run(playbook: string, variables: object, ...flags: string[]) {
  return outcomeOf(startNodemend(commandFor(playbook, variables, ...flags)))
}

export function addFlag(host: string, component: string, flag: string): Promise<string> {
  return on(host, `sed -i 's|^    - ${component}$|&\\n    - ${flag}|' ${MANIFESTS}/${component}.yaml`)
}

/** The command line of its process. Empty while there is none. */
export function runningWith(host: string, program: string): Promise<string> {
  return on(host, `pid=$(pidof -s ${program}) && tr '\\0' ' ' < /proc/$pid/cmdline; true`)
}

export async function kubeadmConfig(): Promise<string> {
  return (await getJson('-n', 'kube-system', 'configmap/kubeadm-config')).data.ClusterConfiguration
}

export async function runningConfigOf(node: string) {
  return JSON.parse(await kubectl('get', '--raw', `/api/v1/nodes/${node}/proxy/configz`)).kubeletconfig
}

/** All that a run which changes nothing must leave as it is. */
export async function stateOf(hosts: string[]): Promise<string[]> {
  const files = `find /etc/kubernetes /etc/apt /var/lib/kubelet/*.* /var/lib/dpkg/status /usr/bin/kube* -type f | sort | xargs cksum; pidof kubelet`
  const maps = await kubectl(
    '-n',
    'kube-system',
    'get',
    'configmaps',
    'kubeadm-config',
    'kubelet-config',
    'kube-proxy',
    '-o',
    'yaml',
  )
  return [maps, ...(await Promise.all(hosts.map((host) => on(host, files))))]
}

export async function assertUpgraded(t, hosts: string[], version: string): Promise<void> {
  const { items: nodes } = await getJson('nodes')
  const ofNodes = nodes.map(({ metadata, spec, status }) => [
    metadata.name,
    status.nodeInfo.kubeletVersion,
    spec.unschedulable,
  ])
  t.same(
    ofNodes,
    hosts.map((host) => [host, `v${version}`, undefined]),
    'every kubelet is new, and no node is cordoned',
  )
  const images = await kubectl('-n', 'kube-system', 'get', 'pods', '-o', 'jsonpath={..containers[*].image}')
  t.same([...new Set(images.match(/(?<=kube-[\w-]+:v)\S+/g))], [version], 'so is the control plane, and kube-proxy')
  t.match(await kubeadmConfig(), `kubernetesVersion: v${version}`)
  const left =
    'kubeadm version -o short; apt-mark showhold | xargs; ls /var/lib/nodemend/releases /var/lib/nodemend/notes/upgrade.json 2>/dev/null; true'
  for (const host of hosts)
    t.equal(
      await on(host, left),
      `v${version}\nkubeadm kubectl kubelet`,
      `${host} has its holds, and nothing is left over`,
    )
}
