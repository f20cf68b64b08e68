import { dirname, resolve } from 'node:path'
import type { Change, Host, Planner } from '#agent/api/plan.ts'
import { scalarsOf } from '#agent/formats/yaml-edit.ts'
import { authoritiesOf } from '#agent/kubeadm/authorities.ts'
import { certificateFolders, certificatesBelow, kubeconfigFiles } from '#agent/kubeadm/pki.ts'
import { controlPlanePods, flagsOf, hostPathOf } from '#agent/kubeadm/static-pods.ts'
import { unique } from '#lib/data.ts'
import { kubeletClientCa } from '#agent/kubeadm/kubelet-trust.ts'
import { parseCas, replaceInKubeconfig, replaceInPem } from '../replace-cas.ts'
import type * as specs from './spec.ts'

export const casInFiles: Planner<typeof specs.casInFiles> = ({ certificates }, host) => {
  const cas = parseCas(certificates)
  const writes = (paths: string[], replace: typeof replaceInPem) =>
    paths.flatMap((path): Change | [] => {
      const text = host.files.readText(path)!
      const content = replace(text, cas)
      return content === text ? [] : { kind: 'write', path, content, why: 'it holds an old CA' }
    })
  const own = kubeconfigFiles(host).map(({ path }) => path)
  const kubeconfigs = existing(host, [...own, ...filesOfFlags(host, /kubeconfig$/)])
  const pems = existing(host, [
    ...certificatesBelow(host, certificateFolders(host)).map(({ path }) => path),
    ...authoritiesOf(host).map(({ path }) => path),
    ...filesOfFlags(host, /ca-?file$|certificate-authority$|^cluster-signing-.*cert-file$/),
    ...kubeconfigs.flatMap((path) => casNamedIn(host, path)),
    kubeletClientCa(host),
  ])
  // doctor reads the CAs' own files, so those come last, and it sees an old one for as long as any copy is.
  return { changes: [...writes(kubeconfigs, replaceInKubeconfig), ...writes(pems, replaceInPem)] }
}

/** Each file once, with symlinks resolved. */
function existing({ files }: Host, paths: (string | undefined)[]): string[] {
  return unique(paths.flatMap((path) => (path && files.stat(path)?.type === 'file' ? files.realpath(path) : [])))
}

function filesOfFlags(host: Host, name: RegExp): string[] {
  const pods = controlPlanePods(host)
  return pods.flatMap((pod) =>
    Object.entries(flagsOf(pod)).flatMap(([flag, path]) => (path && name.test(flag) ? hostPathOf(pod, path) : [])),
  )
}

function casNamedIn({ files }: Host, kubeconfig: string): string[] {
  const fields = scalarsOf(files.readText(kubeconfig)!).filter(({ path }) => path.at(-1) === 'certificate-authority')
  return fields.map(({ value }) => resolve(dirname(kubeconfig), value))
}
