import { basename } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import type { Change, Host, Planner } from '#agent/api/plan.ts'
import {
  editBalancerManifest,
  editKubeletConfig,
  editManifest,
  editOtherManifest,
  moveEndpoint,
  serverFields,
  yamlEditor,
} from '#agent/formats/address-fields.ts'
import { addressesIn, editHostsFile, editServiceFile, replaceAddresses } from '#agent/formats/address-text.ts'
import type { AddressEditor } from '#agent/formats/address-text.ts'
import { loginFiles, managerFiles, NODE_SERVICES, serviceFiles } from '#agent/kubeadm/environment-files.ts'
import { KUBEADM_FLAGS } from '#agent/kubeadm/kubelet-command.ts'
import { nodeName, readKubelet } from '#agent/kubeadm/kubelet.ts'
import { findEtcd } from '#agent/kubeadm/local-etcd.ts'
import { authorityFiles, kubeconfigFiles } from '#agent/kubeadm/pki.ts'
import { readStaticPods, refuseStrayManifests } from '#agent/kubeadm/static-pods.ts'
import { CONTROL_PLANE } from '#protocol/control-plane.ts'
import { findBalancersAndVips } from '../balancers.ts'
import { cloudConfigs } from '../cloud-init.ts'
import { isUnderWay, type AddressMapping } from '../mapping.ts'
import { loadSavedMapping, recordAddresses, replacerOf, writeSavedMapping } from '../saved-mapping.ts'
import type { SavedMapping } from '../saved-mapping.ts'
import type * as specs from './spec.ts'

interface Place {
  path: string
  editor: AddressEditor
  /** A further edit, which is harmless to repeat. */
  finish?: (text: string) => string
}

/** These always talk to their own node's API server. */
const LOCAL_KUBECONFIGS = ['controller-manager.conf', 'scheduler.conf']

export const addressesInFiles: Planner<typeof specs.addressesInFiles> = ({ mapping }, host) => {
  if (!isUnderWay(mapping)) return {}
  refuseStrayManifests(host)
  const saved = loadSavedMapping(host, mapping)
  const restoresAddresses = mapping.pairs.filter(({ node }) => node === nodeName(host)).map(({ from }) => from)
  const writes = findPlaces(host, mapping).flatMap((place): Change[] => {
    const { path, editor } = place
    const text = host.files.readText(path)!
    const content = mapFile(text, place, saved, mapping)
    return content === text
      ? []
      : [{ kind: 'write', path, content, why: describeMoves(text, content, editor), restoresAddresses }]
  })
  const paths = writes.flatMap((change) => ('path' in change ? change.path : []))
  return {
    changes: writes.length > 0 ? [...writeSavedMapping(host, saved), ...writes] : [],
    warnings: warningsFor(host, paths),
  }
}

function mapFile(text: string, place: Place, saved: SavedMapping, { pairs }: AddressMapping): string {
  const { path, editor, finish = String } = place
  const now = addressesIn(text, editor)
  const isSwap = pairs.some(({ to }) => pairs.some(({ from }) => from === to))
  // An entry of an earlier version lacks the addresses of an external etcd. Only a swap does harm when it is repeated.
  if (editor === editManifest && !isSwap && saved.files[path]?.[0]!.length !== now.length) delete saved.files[path]
  const lists = saved.files[path] ?? [now]
  // Someone has edited its addresses since it was mapped, and which of them are old can no longer be told.
  if (!lists.some((list) => isDeepStrictEqual(list, now)) || lists[0]!.length !== now.length) return text
  const wanted = lists[0]!.map(replacerOf(pairs)).values()
  const content = finish(editor(text, (address) => wanted.next().value ?? address))
  if (content !== text) recordAddresses(saved, path, now, addressesIn(content, editor))
  return content
}

/** The manifests come last, since kubelet acts on them at once. */
function findPlaces(host: Host, mapping: AddressMapping): Place[] {
  const { files } = host
  const kubelet = readKubelet(host)
  const services = [
    ...NODE_SERVICES.flatMap((service) => serviceFiles(files, service)),
    ...managerFiles(files),
    ...loginFiles(files),
  ]
  const [pods, balancers] = [readStaticPods(host), findBalancersAndVips(host)]
  const settings = [...(findEtcd(host)?.sources ?? []), ...balancers.flatMap(({ sources }) => sources)]
  const isManifest = (file: string) => pods.some(({ path }) => path === file)
  const editorOf = (pod: string) => {
    if (CONTROL_PLANE.includes(pod)) return editManifest
    return balancers.some(({ name }) => name === pod) ? editBalancerManifest : editOtherManifest
  }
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
    ...settings.filter((path) => !isManifest(path)).map((path) => ({ path, editor: replaceAddresses })),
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

function describeMoves(before: string, after: string, editor: AddressEditor): string | undefined {
  const [old, now] = [addressesIn(before, editor), addressesIn(after, editor)]
  if (old.length !== now.length) return undefined
  const moved = old.flatMap((address, index) => (address === now[index] ? [] : `${address} → ${now[index]}`))
  return [...new Set(moved)].join(', ') || undefined
}

function warningsFor({ files }: Host, written: string[]): string[] {
  const warnings: string[] = []
  const managed = (path: string) =>
    files.stat(path)?.type === 'file' &&
    /^\s*manage_etc_hosts:\s*['"]?(?:true|yes|template)/im.test(files.readText(path)!)
  const isManaged = () => cloudConfigs(files).some(managed) || /manage_etc_hosts/.test(files.readText('/etc/hosts')!)
  if (written.includes(files.realpath('/etc/hosts')) && isManaged()) {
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
