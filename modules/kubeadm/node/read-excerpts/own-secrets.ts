// The secrets that a host's own files hold. A log may repeat one with nothing around it that gives it away.
import type { Host } from '#agent/api/host.ts'
import { findStaticPod, flagsOf, hostPathOf } from '#agent/kubeadm/static-pods.ts'
import { orUndefined, unique } from '#lib/data.ts'
import { HIDDEN, secretsIn } from '#lib/scrub.ts'

/** To hide a short one, a word or a number everywhere would garble the rest. */
const WORTH_HIDING = /^(?![a-z-]*$|[\d.:]*$|system:)\S{8,}$|^[a-z]{16,}$/
const SECRET_VARIABLE = /name: *\S*(?:pass|secret|token|key|credential)\w*["']?,?\s+value: *["']?([^\s"']+)/gi
const LARGEST_FILE = 256 * 1024

/** `texts` are the files of its configuration as they stand. Gives a function that hides what they hold. */
export function hiderOf(host: Host, texts: string[]): (text: string) => string {
  const named = (flag: string) => orUndefined(() => namedByApiServer(host, flag)) ?? ''
  const tokens = named('token-auth-file').match(/^[^,\n]+/gm) ?? []
  const all = [...texts, named('encryption-provider-config'), named('cloud-config')].flatMap((text) => [
    ...secretsIn(text),
    ...[...text.matchAll(SECRET_VARIABLE)].map(([, value]) => value!),
  ])
  // A login is NAME:PASSWORD, and the password may stand alone.
  const secrets = unique([...tokens, ...all].flatMap((secret) => [secret, secret.replace(/^[^:]*:/, '')]))
    .filter((secret) => WORTH_HIDING.test(secret) && !secret.startsWith('/'))
    .sort((a, b) => b.length - a.length)
  return (text) => secrets.reduce((rest, secret) => rest.replaceAll(secret, HIDDEN), text)
}

function namedByApiServer(host: Host, flag: string): string | undefined {
  const pod = findStaticPod(host, 'kube-apiserver')
  const inPod = pod && flagsOf(pod)[flag]
  const path = inPod && hostPathOf(pod, inPod)
  const info = path ? host.files.stat(path) : undefined
  return info?.type === 'file' && info.size <= LARGEST_FILE ? host.files.readText(path!) : undefined
}
