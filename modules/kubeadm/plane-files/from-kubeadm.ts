// Has kubeadm write a manifest, inside a temporary root folder.
import type { Host } from '#agent/api/host.ts'
import { serverOf } from '#agent/kubeadm/credentials.ts'
import { criSocket, nodeName } from '#agent/kubeadm/kubelet.ts'
import { parseObject } from '#agent/kubeadm/yaml-object.ts'
import { orUndefined } from '#lib/data.ts'
import { refuse } from '#lib/errors.ts'
import type { ClusterConfiguration } from '#protocol/control-plane.ts'
import { withoutProxy } from '../reset/kubeadm.ts'

/** kubeadm mounts those that it finds. */
const CA_FOLDERS =
  '/etc/pki/ca-trust /etc/pki/tls/certs /etc/ca-certificates /usr/share/ca-certificates /usr/local/share/ca-certificates'
const SCRIPT = `set -e; root=$(mktemp -d); trap 'rm -rf "$root"' EXIT; cat >"$root/kubeadm.yaml"
for folder in ${CA_FOLDERS}; do [ ! -d $folder ] || mkdir -p "$root$folder"; done
"$1" init phase "$2" "$3" --rootfs "$root" --config /kubeadm.yaml >&2; cat "$root"/etc/kubernetes/manifests/*.yaml`

/** kubespray and KubeKey keep each host's own there. */
export const INSTALLERS_CONFIG = '/etc/kubernetes/kubeadm-config.yaml'

export function installersConfiguration({ files }: Host): string | undefined {
  return files
    .readText(INSTALLERS_CONFIG)
    ?.split(/^---.*$/m)
    .find((document) => /^kind: ClusterConfiguration/m.test(document))
}

export async function kubeadmsManifest(
  host: Host,
  component: string,
  configuration: string,
  address: string,
  { program = 'kubeadm', port }: { program?: string; port?: number } = {},
): Promise<string> {
  const own = orUndefined(() => new URL(serverOf(host.files, '/etc/kubernetes/scheduler.conf')!))
  const init = {
    apiVersion: parseObject<ClusterConfiguration>(configuration)?.apiVersion,
    kind: 'InitConfiguration',
    localAPIEndpoint: {
      advertiseAddress: address,
      bindPort: port ?? (own?.hostname.includes(address) ? Number(own.port || 443) : 6443),
    },
    nodeRegistration: { name: nodeName(host), criSocket: `unix://${criSocket(host)}` },
  }
  const phase = component === 'etcd' ? ['etcd', 'local'] : ['control-plane', component.replace('kube-', '')]
  const stdin = `${configuration}\n---\n${JSON.stringify(init)}\n`
  const { rc, stdout, stderr } = await host.query(['sh', '-c', SCRIPT, 'sh', program, ...phase], {
    stdin,
    env: withoutProxy(host),
  })
  if (rc === 0) return stdout
  refuse(
    `kubeadm cannot write the manifest of ${component}: ${stderr.trim().slice(-500)}`,
    'Install the kubeadm that fits the cluster, or restore the file from a backup.',
  )
}
