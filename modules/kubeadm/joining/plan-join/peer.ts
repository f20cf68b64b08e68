// What an existing node tells about itself.
import type { Host } from '#agent/api/host.ts'
import { isLoopback, parseAddress, splitHostPort } from '#agent/formats/address.ts'
import { readCloudProvider } from '#agent/kubeadm/installer.ts'
import { criSocket, readKubelet, runtimeService } from '#agent/kubeadm/kubelet.ts'
import { askDefaults, criSetting, readContainerd, textsOf } from '#agent/kubeadm/node-config/containerd-config.ts'
import { variablesIn } from '#agent/kubeadm/units.ts'
import { SYSTEM_PATH } from '#agent/os/processes.ts'
import { managerOf, repositoryInUse } from '../../releases/managers.ts'
import type { Peer } from '../model.ts'

export async function readPeer(host: Host, endpoint: string): Promise<Omit<Peer, 'host'>> {
  const socket = criSocket(host)
  const service = runtimeService(socket, host.files)
  return {
    runtime: { service, socket },
    packages: service === 'containerd' ? await containerdPackages(host) : {},
    system: systemOf(host),
    repository: await repositoryInUse(host, ''),
    endpointAddresses: addressesInHosts(host, splitHostPort(endpoint).host),
    hasNodeIp: 'node-ip' in readKubelet(host).flags,
    cloudProvider: readCloudProvider(host),
  }
}

export function systemOf({ files }: Host): string {
  const { ID = '', VERSION_ID = '' } = Object.fromEntries(variablesIn(files.readText('/etc/os-release') ?? ''))
  return `${ID} ${VERSION_ID}`.trim()
}

function addressesInHosts({ files }: Host, name: string): string[] {
  const lines = (files.readText('/etc/hosts') ?? '')
    .split('\n')
    .map((line) => line.replace(/#.*/, '').trim().split(/\s+/))
  const addresses = lines.flatMap(([address = '', ...names]) =>
    names.includes(name) ? (parseAddress(address) ?? []) : [],
  )
  return addresses.filter((address) => !isLoopback(address)).map(({ text }) => text)
}

/** kubelet's package brings kubernetes-cni with it. */
async function containerdPackages(host: Host): Promise<Peer['packages']> {
  const plugins = textsOf(criSetting(readContainerd(host, await askDefaults(host)), ['cni', 'bin_dir']).value)
  const programs = ['containerd', 'runc'].flatMap((name) => SYSTEM_PATH.map((folder) => `${folder}/${name}`))
  const paths = [...programs, ...plugins.map((folder) => `${folder}/loopback`)].filter((path) => host.files.stat(path))
  const isApt = managerOf(host) === 'apt'
  const owners = isApt
    ? (await host.query(['dpkg-query', '--search', ...paths])).stdout.match(/^[^\s:]+(?=:)/gm)
    : paths
  if (!owners?.length) return {}
  const { stdout } = await host.query(
    isApt
      ? ['dpkg-query', '--show', '--showformat=${Package} ${Version}\\n', ...owners]
      : ['rpm', '--query', '--file', '--queryformat', '%{NAME} %{VERSION}\\n', ...owners],
  )
  const found = [...stdout.matchAll(/^(\S+) (\S+)$/gm)].map(([, name, version]) => [name!, version!])
  return Object.fromEntries(found.filter(([name]) => name !== 'kubernetes-cni'))
}
