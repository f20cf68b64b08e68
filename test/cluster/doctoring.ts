// What the tests of doctor share.
import { splitShellWords } from '#lib/shell-words.ts'
import { inventory, nodemend, on, until } from '../lab/lab.ts'

export const PKI = '/etc/kubernetes/pki'
export const ETCDCTL = `ETCDCTL_API=3 etcdctl --cacert ${PKI}/etcd/ca.crt --cert ${PKI}/etcd/peer.crt --key ${PKI}/etcd/peer.key`
export const NEW_TOKEN_KEY = `cd ${PKI}; openssl genrsa -out sa.key 2048; openssl rsa -in sa.key -pubout -out sa.pub`

/** `causes` has the check and the host of each error and warning that follows from no other. `text` is the report. */
export async function doctor(...args: string[]) {
  const run = await nodemend(['doctor', ...(args.includes('-i') ? [] : ['-i', inventory]), '--json', ...args])
  const findings = run.events.filter(({ type }) => type === 'finding')
  const roots = findings.filter(({ severity, causedBy }) => severity !== 'note' && !causedBy)
  return {
    ...run,
    findings,
    summary: run.events.at(-1),
    causes: [...new Set(roots.map(({ check, host }) => `${check} ${host}`))].sort(),
    find: (check: string, message = /./) => findings.find((each) => each.check === check && message.test(each.message)),
  }
}

/** Puts the report into the test's output, with the time that the whole command took. */
export async function showDoctor(t, ...args: string[]) {
  const started = Date.now()
  const seen = await doctor(...args)
  const seconds = (Date.now() - started) / 1000
  t.comment(`${(await nodemend(['runs', seen.summary.run])).stdout}doctor took ${seconds} s`)
  return seen
}

/** Runs a finding's command as it was printed, with --yes. */
export async function runFix(t, finding) {
  const [program, ...args] = splitShellWords(finding.fix)
  const started = Date.now()
  const { status, stdout, stderr } = await nodemend([...args, '--yes'])
  if (!t.same([program, status], ['nodemend', 0], `${finding.fix} (${(Date.now() - started) / 1000} s)`))
    t.comment(stdout + stderr)
  return stdout + stderr
}

/** For a cluster that is still settling, as after kubeadm or a thaw. */
export async function becomesClean(t, ...args: string[]) {
  let seen
  await until(async () => (seen = await showDoctor(t, ...args)).status === 0, 60).catch(() => undefined)
  t.same([seen.status, seen.causes, seen.summary.unverified], [0, [], []], 'no error, no warning, nothing unchecked')
  return seen
}

export async function setPeerUrl(host: string, url: string): Promise<void> {
  const id = await on(host, `${ETCDCTL} member list | awk -F', ' '$3 == "${host}" { print $1 }'`)
  await on(host, `${ETCDCTL} member update ${id} --peer-urls ${url}`)
}
