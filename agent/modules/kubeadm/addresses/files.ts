import { basename } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { isUnderWay, type AddressMapping } from '../../../../protocol/address-mapping.ts'
import type { Change } from '../../../../protocol/change.ts'
import { CONTROL_PLANE } from '../../../../protocol/control-plane.ts'
import type { addressesInFiles as spec } from '../../../../protocol/modules/addresses.ts'
import { loginFiles, managerFiles, NODE_SERVICES, serviceFiles } from '../../../cluster/environment-files.ts'
import { KUBEADM_FLAGS } from '../../../cluster/kubelet-command.ts'
import { nodeName, readKubelet } from '../../../cluster/kubelet.ts'
import { findEtcd } from '../../../cluster/local-etcd.ts'
import { authorityFiles, kubeconfigFiles } from '../../../cluster/pki.ts'
import { readStaticPods, refuseStrayManifests } from '../../../cluster/static-pods.ts'
import {
  editBalancerManifest,
  editKubeletConfig,
  editManifest,
  editOtherManifest,
  moveEndpoint,
  serverFields,
  yamlEditor,
} from '../../../formats/address-fields.ts'
import {
  addressesIn,
  editHostsFile,
  editServiceFile,
  replaceAddresses,
  type AddressEditor,
} from '../../../formats/address-text.ts'
import type { Host } from '../../../host/host.ts'
import type { Module, Plan } from '../../module.ts'
import { balancersAndVips } from './balancers.ts'
import { enter, ledgerFor, replacerOf, writeLedger, type Ledger } from './ledger.ts'

interface Place {
  path: string
  editor: AddressEditor
  /** A further edit, which is harmless to repeat. */
  finish?: (text: string) => string
}

/** These always talk to their own node's API server. */
const LOCAL_KUBECONFIGS = ['controller-manager.conf', 'scheduler.conf']

export const addressesInFiles: Module<typeof spec> = ({ mapping }, host): Plan => {
  if (!isUnderWay(mapping)) return {}
  refuseStrayManifests(host)
  const ledger = ledgerFor(host, mapping)
  const restoresAddresses = mapping.pairs.filter(({ node }) => node === nodeName(host)).map(({ from }) => from)
  const writes = placesOf(host, mapping).flatMap(({ path, ...place }): Change[] => {
    const text = host.files.readText(path)!
    const content = mapFile(text, { path, ...place }, ledger, mapping)
    return content === text
      ? []
      : [{ kind: 'write', path, content, why: moves(text, content, place.editor), restoresAddresses }]
  })
  const paths = writes.flatMap((change) => ('path' in change ? change.path : []))
  return {
    changes: writes.length > 0 ? [...writeLedger(host, ledger), ...writes] : [],
    warnings: warningsFor(host, paths),
  }
}

function mapFile(
  text: string,
  { path, editor, finish = String }: Place,
  ledger: Ledger,
  { pairs }: AddressMapping,
): string {
  const now = addressesIn(text, editor)
  const isSwap = pairs.some(({ to }) => pairs.some(({ from }) => from === to))
  // An entry of an earlier version lacks the addresses of an external etcd. Only a swap does harm when it is repeated.
  if (editor === editManifest && !isSwap && ledger.files[path]?.[0]!.length !== now.length) delete ledger.files[path]
  const lists = ledger.files[path] ?? [now]
  // Someone has edited its addresses since it was mapped, and which of them are old can no longer be told.
  if (!lists.some((list) => isDeepStrictEqual(list, now)) || lists[0]!.length !== now.length) return text
  const wanted = lists[0]!.map(replacerOf(pairs)).values()
  const content = finish(editor(text, (address) => wanted.next().value ?? address))
  if (content !== text) enter(ledger, path, now, addressesIn(content, editor))
  return content
}

/** The manifests come last, since kubelet acts on them at once. */
function placesOf(host: Host, mapping: AddressMapping): Place[] {
  const { files } = host
  const kubelet = readKubelet(host)
  const services = [
    ...NODE_SERVICES.flatMap((service) => serviceFiles(files, service)),
    ...managerFiles(files),
    ...loginFiles(files),
  ]
  const [pods, balancers] = [readStaticPods(host), balancersAndVips(host)]
  const settings = [...(findEtcd(host)?.sources ?? []), ...balancers.flatMap(({ sources }) => sources)]
  const editorOf = (pod: string) =>
    CONTROL_PLANE.includes(pod)
      ? editManifest
      : balancers.some(({ name }) => name === pod)
        ? editBalancerManifest
        : editOtherManifest
  const places: Place[] = [
    { path: '/etc/hosts', editor: editHostsFile },
    ...kubeconfigPlaces(host, mapping),
    {
      path: KUBEADM_FLAGS,
      editor: editServiceFile,
      finish: kubelet.flags['node-ip'] ? undefined : nodeIpPinner(host, mapping),
    },
    ...services.map(({ path }) => ({ path, editor: editServiceFile })),
    ...kubelet.configFiles.map((path) => ({ path, editor: editKubeletConfig })),
    ...settings
      .filter((file) => !pods.some(({ path }) => path === file))
      .map((path) => ({ path, editor: replaceAddresses })),
    ...pods.map(({ path, name }) => ({ path, editor: editorOf(name) })),
  ]
  const real = places
    .filter(({ path }) => files.stat(path)?.type === 'file')
    .map((place) => ({ ...place, path: files.realpath(place.path) }))
  return real.filter((place) => place === real.find(({ path }) => path === place.path))
}

function kubeconfigPlaces(host: Host, { endpoint }: AddressMapping): Place[] {
  return kubeconfigFiles(host).map(({ path, personal }) => {
    const ca = personal ? authorityFiles(host)[0]?.text : undefined
    const moved = endpoint && !LOCAL_KUBECONFIGS.includes(basename(path))
    return {
      path,
      editor: yamlEditor(serverFields(ca)),
      finish: moved ? (text) => moveEndpoint(text, endpoint.from, endpoint.to, ca) : undefined,
    }
  })
}

/** While the host holds its old address too, kubelet would go on choosing that one. */
function nodeIpPinner(host: Host, { pairs }: AddressMapping): Place['finish'] {
  const own = pairs.filter(({ node }) => node === nodeName(host))
  if (own.every(({ lost }) => lost)) return undefined
  const flag = `--node-ip=${[...new Set(own.map(({ to }) => to))].join(',')}`
  return (text) =>
    text.replace(/^KUBELET_KUBEADM_ARGS="(?=(.))/m, (start, next) => `${start}${flag}${next === '"' ? '' : ' '}`)
}

function moves(before: string, after: string, editor: AddressEditor): string | undefined {
  const [old, now] = [addressesIn(before, editor), addressesIn(after, editor)]
  const moved =
    old.length === now.length
      ? old.flatMap((address, index) => (address === now[index] ? [] : `${address} → ${now[index]}`))
      : []
  return [...new Set(moved)].join(', ') || undefined
}

function warningsFor({ files }: Host, written: string[]): string[] {
  const warnings: string[] = []
  const cloudConfigs = [
    '/etc/cloud/cloud.cfg',
    ...files.list('/etc/cloud/cloud.cfg.d').map((name) => `/etc/cloud/cloud.cfg.d/${name}`),
  ]
  const managed = (path: string) =>
    files.stat(path)?.type === 'file' &&
    /^\s*manage_etc_hosts:\s*['"]?(?:true|yes|template)/im.test(files.readText(path)!)
  if (
    written.includes(files.realpath('/etc/hosts')) &&
    (cloudConfigs.some(managed) || /manage_etc_hosts/.test(files.readText('/etc/hosts')!))
  ) {
    warnings.push(
      'cloud-init writes /etc/hosts anew at each boot. Make the same change in /etc/cloud/templates/hosts.*.tmpl.',
    )
  }
  for (const service of NODE_SERVICES.filter((name) => name !== 'kubelet')) {
    if (serviceFiles(files, service).some(({ path }) => written.includes(path))) {
      warnings.push(`${service} takes its new no_proxy at its next restart, which is left to you.`)
    }
  }
  return warnings
}
