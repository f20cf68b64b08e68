// A file as it may go to other people. Where a format is known, only what is known to be harmless stays.
import { basename } from 'node:path'
import { loadAll } from 'js-yaml'
import { isDict, orUndefined } from '#lib/data.ts'
import { HIDDEN, scrub } from '#lib/scrub.ts'
import { editVariables, type EnvFormat } from './assignments.ts'
import { readable } from './readable.ts'
import { ENV_FILE } from './shell-env.ts'
import { shownText } from './shown-text.ts'
import { UNIT_FILE } from './unit-file.ts'

/** What a file is, where its path does not tell. */
export type Syntax = 'variables' | 'balancer'

const anyOf = (words: string) => `(?:${words.trim().split(/\s+/).join('|')})`

const SECRET_PATH =
  /(?:\.(?:key|pem|csv|p12|pfx|jks|keytab)|key\.json|auth\.json|shadow-?|netrc|_history|\/environ)$|secret|token|passw|credential|encrypt|cloud[-_.]?(?:conf|init)|user-data|\/(?:azure\.json|vsphere\.conf)|\/\.(?:ssh|docker|aws|gnupg)\/|ssh_host_|kubelet\/config\.json/i
const SECRET_TEXT = /\0|\bkind["']?:\s*["']?(?:Secret|EncryptionConfig)/
const KUBECONFIG = /^\s*"?(?:clusters|users)"?:|\bkind"?:\s*"?Config\b/m
const POD = /\bkind["']?:\s*["']?Pod\b/
const KNOWN_POD = /etcd|kube-(?:apiserver|controller-manager|scheduler|vip)|nginx|haproxy|keepalived|lvscare/
/** Of somebody's own pod, these may hold anything. */
const FREE_FIELDS = ['command', 'args', 'value', 'annotations']

const KUBECONFIG_FIELD = new RegExp(
  `^[\\s-]*"?${anyOf(`apiVersion kind name cluster user namespace current-context server proxy-url tls-server-name
    insecure-skip-tls-verify certificate-authority client-certificate client-key tokenFile command`)}"?:\\s+\\S+\\s*$`,
)
const DESCRIBED_DATA = /^\s*"?(?:client-certificate|certificate-authority)-data"?:\s*"?\(.*\)"?,?\s*$/
const PLAIN_VARIABLE =
  /^(?:KUBE(?:LET)?_|ETCD_|CRIO_|CONTAINERD?_|FLANNEL_|GO[A-Z]+$|PATH$)|(?:_PROXY|OPTS|OPTIONS|ARGS)$/i
const BALANCER_SETTING = new RegExp(
  `^${anyOf(`global defaults frontend backend listen bind mode balance server default-server default_backend use_backend
    option timeout retries maxconn log daemon user group chroot pidfile http-check tcp-check monitor-uri stats
    events stream http upstream location least_conn include use multi_accept error_log access_log worker_\\w+
    proxy_(?:pass|\\w*timeout|next_upstream\\w*) global_defs vrrp_\\w+ router_id script_user enable_script_security
    interval weight fall rise state interface virtual_router_id priority advert_int nopreempt preempt\\w* garp_\\w+
    authentication auth_type unicast_\\w+ virtual_ipaddress track_\\w+ check_\\w+ chk_\\w+ [\\da-f]*[.:][\\da-f.:/]+ \\}`)}(?![^\\s;{])`,
)
/** What `redact` leaves. Each captures what stays. */
const MORE_SECRETS = [
  // In some syntaxes a space parts a name from its value.
  /^(.*?\b(?:auth|auth_pass|(?:insecure-)?password|secret|token|cookie|hdr|body|send)[ \t]+)(?![=:])\S.*/gim,
  // A token may stand in for a user's name, and kube-vip's peers have passwords.
  /((?:\busername|url-header|bgp_?peers)["']?[ \t]*[=: ][ \t]*)\S.*/gi,
  // A list need not be deeper than its key.
  /^(([ \t]*)"?\w*(?:header|token|password)s?"?:)(?:[ \t]*[[{].*)?(?:\r?\n\2[ -].*)+/gim,
]

/** Whether a file of this name may be secret all through. */
export function isSecretPath(path: string): boolean {
  return SECRET_PATH.test(path)
}

/** Undefined for a text of which nothing may be shown. A comment loses its words. */
export function shareable(path: string, text: string, syntax?: Syntax): string | undefined {
  if (SECRET_TEXT.test(text)) return undefined
  if (KUBECONFIG.test(text)) return scrub(eachLine(uncommented(readable(text)), kubeconfigLine))
  const known = POD.test(text) && !KNOWN_POD.test(basename(path)) ? outlineOf(text) : bySyntax(path, text, syntax)
  if (known === undefined) return undefined
  const hide = (rest: string, secret: RegExp) => rest.replace(secret, `$1${HIDDEN}`)
  return scrub(shownText(path, MORE_SECRETS.reduce(hide, uncommented(known))))
}

function bySyntax(path: string, text: string, syntax?: Syntax): string {
  if (/\.service$|\.service\.d\//.test(path)) return withoutHookArguments(withPlainVariables(text, UNIT_FILE))
  if (syntax === 'variables' || /\.env$|^\/etc\/(?:default\/|sysconfig\/|environment$)/.test(path))
    return eachLine(withPlainVariables(text, ENV_FILE), variableLine)
  if (syntax === 'balancer' || /^\/etc\/(?:haproxy|nginx|keepalived)\//.test(path))
    return eachLine(uncommented(text), (line) => (BALANCER_SETTING.test(line.trim()) ? line : hiddenLine(line)))
  return text
}

function kubeconfigLine(line: string): string {
  const opensBlock = /^[\s-]*(?:"?[\w-]+"?:)?[\s[\]{},]*(?:null)?$/.test(line)
  if (opensBlock || KUBECONFIG_FIELD.test(line) || DESCRIBED_DATA.test(line)) return line
  return /^[\s-]*"?[\w-]+"?: /.exec(line)?.[0].concat(HIDDEN) ?? hiddenLine(line)
}

/** As JSON, which is YAML too. Undefined if it does not parse. */
function outlineOf(manifest: string): string | undefined {
  const pod = orUndefined(() => loadAll(manifest, { json: true }).find(isDict))
  return pod && `${JSON.stringify(pod, (key, value: unknown) => (FREE_FIELDS.includes(key) ? HIDDEN : value), 2)}\n`
}

function withPlainVariables(text: string, format: EnvFormat): string {
  return editVariables(text, format, { value: (name, value) => (!value || PLAIN_VARIABLE.test(name) ? value : HIDDEN) })
}

/** A quote that is never closed makes the lines after it part of a value. */
function variableLine(line: string): string {
  const [start, name] = /^\s*(?:export\s+)?(\w+)=(?=.)/.exec(line) ?? []
  return name === undefined || PLAIN_VARIABLE.test(name) ? line : start + HIDDEN
}

/** Such as `ExecStartPre=docker login -p ...`. */
function withoutHookArguments(unit: string): string {
  return unit.replace(
    /^([ \t]*Exec(?!Start[ \t]*=)\w+[ \t]*=[ \t]*\S+(?<!\/(?:modprobe|kill|mkdir))[ \t]+)(?:.*\\\r?\n)*.+/gm,
    `$1${HIDDEN}`,
  )
}

/** People keep old passwords there. */
function uncommented(text: string): string {
  return text.replace(/(^|[ \t])#.+|^[ \t]*[;!].*/gm, '$1#')
}

function hiddenLine(line: string): string {
  return line.replace(/[^\s#].*/, HIDDEN)
}

function eachLine(text: string, change: (line: string) => string): string {
  return text.replace(/.+/g, (line) => (line.trim() === '#' ? line : change(line)))
}
