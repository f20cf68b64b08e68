// The configuration that this node would get afresh: the cluster's or a peer's, with the node's own values.
import { isDeepStrictEqual } from 'node:util'
import type { Dict } from '#lib/data.ts'
import type { FileCopy } from '#protocol/config-faults.ts'
import type { KubeReader } from '../../api/kube-api.ts'
import { nodePath } from '../../formats/kube-objects.ts'
import { parseToml } from '../../formats/toml.ts'
import { removeAt, setKey } from '../../formats/yaml-edit.ts'
import type { YamlValue } from '../../formats/yaml-write.ts'
import { criSocket, DOCKERSHIM, readKubelet, runtimeService } from '../kubelet.ts'
import { parseObject } from '../yaml-object.ts'
import { criSetting, driverKeys, readContainerd } from './containerd-config.ts'
import { asOwn, chooseCopy } from './copies.ts'
import type { View } from './examine.ts'

export const RESOLVED_UPSTREAMS = '/run/systemd/resolve/resolv.conf'

/** The settings in which nodes tend to differ, each with the value that kubelet shows where its file has none. */
const OWN_SETTINGS: Dict = {
  allowedUnsafeSysctls: undefined,
  cgroupDriver: 'cgroupfs',
  clusterDNS: undefined,
  cpuManagerPolicy: 'none',
  failSwapOn: true,
  kubeReserved: undefined,
  maxPods: 110,
  memoryManagerPolicy: 'None',
  memorySwap: {},
  podPidsLimit: -1,
  providerID: undefined,
  reservedMemory: undefined,
  reservedSystemCPUs: undefined,
  resolvConf: '/etc/resolv.conf',
  serverTLSBootstrap: undefined,
  systemReserved: undefined,
  topologyManagerPolicy: 'none',
}

/** Of the node's kubelet, through the API. Undefined if that does not answer. */
export async function readRunningSettings(api: KubeReader, node: string): Promise<Dict | undefined> {
  const shown = await api.get<{ kubeletconfig?: Dict }>(`${nodePath(node)}/proxy/configz`).catch(() => undefined)
  const config = shown?.kubeletconfig
  return config && Object.fromEntries(Object.entries(config).filter(([key]) => key in OWN_SETTINGS))
}

export function kubeletTemplate(view: View, path: string): { text: string; config: Dict; from: string } | undefined {
  const copy = chooseCopy(view, path, (each) => withOwnValues(view, each))
  const config = parseObject<Dict>(copy?.text)
  return copy && config?.kind === 'KubeletConfiguration' ? { text: copy.text, config, from: copy.from } : undefined
}

function withOwnValues(view: View, copy: FileCopy): string {
  const given = parseObject<Dict>(copy.text) ?? {}
  const socket = criSocket(view)
  const hasFlag = 'container-runtime-endpoint' in readKubelet(view).flags
  const own = {
    // A kubelet that is too old for this setting has none in the copy either.
    containerRuntimeEndpoint:
      'containerRuntimeEndpoint' in given && !hasFlag && socket !== DOCKERSHIM ? `unix://${socket}` : undefined,
    // As kubeadm does on a host with systemd-resolved.
    resolvConf: !given.resolvConf && view.files.stat(RESOLVED_UPSTREAMS) ? RESOLVED_UPSTREAMS : undefined,
    cgroupDriver: runtimeService(socket) === 'containerd' ? containerdsDriver(view) : undefined,
  }
  const isOwn = ([key, value]: [string, unknown]) => !isDeepStrictEqual(value, given[key] ?? OWN_SETTINGS[key])
  const running = Object.entries(copy.running ?? {})
  const guessed = Object.entries(own).filter(([key]) => !running.some(([each]) => each === key))
  return [...guessed, ...running.filter(isOwn)].reduce(
    (text, [key, value]) => (value === undefined ? text : setKey(text, [key], value as YamlValue)),
    removeAt(asOwn(view, copy), ['providerID']),
  )
}

/** Only where its file says so. */
function containerdsDriver(view: View): string | undefined {
  const containerd = readContainerd(view, parseToml(''))
  const { value } = criSetting(containerd, driverKeys(containerd))
  return value === undefined ? undefined : value === true ? 'systemd' : 'cgroupfs'
}
