// What the tests of the two disruptive repairs share.
import { inventory, kubectl, nodemend, on } from '../lab/lab.ts'

/** Each word of `variables` is a NAME=value. `failure` is the text of every error, with its hint. */
export async function repair(playbook: string, flags: string, variables = '') {
  const extra = variables.split(' ').flatMap((variable) => (variable ? ['-e', variable] : []))
  const run = await nodemend([
    'run',
    playbook,
    '-i',
    inventory,
    '--json',
    ...`--yes ${flags}`.trim().split(' '),
    ...extra,
  ])
  const errors = run.events.flatMap(({ error }) => (error ? `${error.message} ${error.hint}` : []))
  const changes = run.events.flatMap((event) => (event.type === 'result' ? event.changes : []))
  return { ...run, failure: errors.join('\n') + run.stderr, changes: changes.map(({ summary }) => summary) }
}

export function apply(yaml: string): Promise<string> {
  return on('cp1', 'kubectl --kubeconfig /etc/kubernetes/admin.conf apply -f -', { input: yaml })
}

export async function get(...what: string[]) {
  return JSON.parse(await kubectl('get', ...what, '-o', 'json'))
}

/** One pod on w1, whatever its taints. */
export function deployment(name: string): string {
  return `
apiVersion: apps/v1
kind: Deployment
metadata: { name: ${name} }
spec:
  selector: { matchLabels: { app: ${name} } }
  template:
    metadata: { labels: { app: ${name} } }
    spec:
      nodeSelector: { kubernetes.io/hostname: w1 }
      tolerations: [{ key: dedicated, operator: Exists }]
      terminationGracePeriodSeconds: 0
      containers: [{ name: main, image: "lab.local/busybox:1", command: [sleep, "9999"] }]
`
}

export function rolledOut(name: string): Promise<string> {
  return kubectl('rollout', 'status', `deployment/${name}`, '--timeout=90s')
}
