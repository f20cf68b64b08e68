// Where an address of a node can stand in Kubernetes' own YAML.
import { replaceAddresses, type AddressEditor } from './address-text.ts'
import { isNoProxyName } from './no-proxy.ts'
import { replaceScalars, scalarsOf, type YamlPath } from './yaml-edit.ts'

type IsField = (field: string, value: string, sibling: (key: string) => string | undefined) => boolean

/** An editor of the scalars that `isField` picks, by their dotted path. */
export function yamlEditor(isField: IsField): AddressEditor {
  return (text, replace) => editFields(text, isField, (value) => replaceAddresses(value, replace))
}

export function editFields(text: string, isField: IsField, edit: (value: string) => string): string {
  const values = new Map(scalarsOf(text).map(({ path, value }) => [path.join('.'), value]))
  const siblingOf = (path: YamlPath) => (key: string) => values.get([...path.slice(0, -1), key].join('.'))
  return replaceScalars(text, (path, value) =>
    isField(path.join('.'), value, siblingOf(path)) ? edit(value) : undefined,
  )
}

const isNoProxy: IsField = (field, _, sibling) =>
  /(?:\.env|Envs)\.\d+\.value$/.test(field) && isNoProxyName(sibling('name') ?? '')

/** Any pod but kubeadm's own is somebody else's to edit, apart from its exemptions. */
export const editOtherManifest = yamlEditor(isNoProxy)

const ARGUMENT = /^spec\.containers\.\d+\.(?:command|args)\.\d+$/
const PINNED = /^metadata\.annotations\.kubeadm\.kubernetes\.io\/|Probe\.\w+\.host$|^spec\.hostAliases\.\d+\.ip$/

export const editManifest = yamlEditor(
  (field, value, sibling) => ARGUMENT.test(field) || PINNED.test(field) || isNoProxy(field, value, sibling),
)

/** lvscare has its backends among its arguments, and kube-vip its BGP addresses among its variables. */
export const editBalancerManifest = yamlEditor(
  (field) => ARGUMENT.test(field) || PINNED.test(field) || /\.env\.\d+\.value$/.test(field),
)

export const editKubeletConfig = yamlEditor((field) => ['address', 'healthzBindAddress'].includes(field))

export const editKubeProxyConfig = yamlEditor((field) => /^(?:bind|\w+Bind)Address$/.test(field))

export const editClusterStatus = yamlEditor((field) => field.endsWith('.advertiseAddress'))

export const editClusterConfiguration = yamlEditor(
  (field, value, sibling) =>
    /^controlPlaneEndpoint$|^etcd\.external\.endpoints\.|SANs\.\d+$|\.extraArgs\./.test(field) ||
    isNoProxy(field, value, sibling),
)

/** The servers of a kubeconfig. Given a CA in PEM, only those of that cluster: a user's file may name others. */
export function serverFields(ca?: string): IsField {
  const bare = (pem: string) => pem.replace(/\s/g, '')
  return (field, _, sibling) => {
    if (!/^clusters\.\d+\.cluster\.server$/.test(field)) return false
    const theirs = bare(Buffer.from(sibling('certificate-authority-data') ?? '', 'base64').toString())
    if (!ca) return true
    return theirs
      ? theirs.includes(bare(ca)) || bare(ca).includes(theirs)
      : Boolean(sibling('certificate-authority')?.startsWith('/etc/kubernetes/'))
  }
}

/** Points the servers at another `host:port`, where they name the old one. */
export function moveEndpoint(kubeconfig: string, from: string, to: string, ca?: string): string {
  return editFields(kubeconfig, serverFields(ca), (server) => (endpointOf(server) === from ? `https://${to}` : server))
}

/** The `host:port` of a server's URL, in one spelling. */
export function endpointOf(server: string | undefined): string | undefined {
  const url = server && URL.canParse(server) ? new URL(server) : undefined
  return url && `${url.hostname}:${url.port || 443}`
}
