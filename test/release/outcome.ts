// What a script can see of a command or a server, without the wording.
import { once } from 'node:events'
import { readdirSync } from 'node:fs'
import { makeKey, startSshServer } from '../support/ssh-server.ts'
import { changesOf, errorsOf, fieldsOf, fieldsOfEvents, INVENTORY, unique, type Workplace } from './releases.ts'

const PASSWORD = 'for-this-test'

/** Runs the lines in order. `@FIRST_RUN@` stands for the id of the first one's run. */
export async function outcomesOf(user: Workplace, lines: string[][]) {
  const outcomes = []
  let firstRun: string | undefined
  for (const args of lines) {
    const ended = await user.run(...args.map((arg) => arg.replace('@FIRST_RUN@', firstRun!)))
    firstRun ??= ended.events[0]?.run
    // Whether there is progress to tell of depends on the machine's speed.
    const events = ended.events.filter(({ type }) => type !== 'progress')
    outcomes.push({
      args,
      status: ended.status,
      errors: unique(errorsOf(ended).map(({ code }) => code)),
      fields: args.includes('--list') ? unique(fieldsOf(JSON.parse(ended.stdout))) : fieldsOfEvents(events),
    })
  }
  return outcomes
}

/** `named` are the changes that stand in the way, in the words that the journals have for them. */
export async function previewOfRollback(user: Workplace, run: string) {
  const summaries = readdirSync(user.dir, { recursive: true, encoding: 'utf8' })
    .filter((path) => path.endsWith(`${run}/journal.jsonl`))
    .flatMap((path) => user.read(path).match(/(?<="summary":")[^"]+/g) ?? [])
  const ended = await user.run('rollback', run, '--check', '--json')
  const errors = errorsOf(ended)
  return {
    status: ended.status,
    errors: unique(errors.map(({ code }) => code)),
    named: unique(summaries).filter((summary) => errors.some(({ message }) => message.includes(summary))),
    kinds: unique(changesOf(ended).map(({ kind }) => kind)),
  }
}

/** Serves the workplace's state, and asks for each path. */
export async function answersOf(user: Workplace, paths: string[]) {
  const { child, output, ended } = user.start('serve', '--port', '0')
  const address = () => /http:\/\/127\.0\.0\.1:\d+(?=\D)/.exec(output.stdout)?.[0]
  try {
    while (!address()) {
      const over = await Promise.race([once(child.stdout, 'data').then(() => undefined), ended])
      if (over) throw new Error(`serve ended with status ${over.status}: ${over.stderr}`)
    }
    return await Promise.all(paths.map((path) => answerOf(address()!, path)))
  } finally {
    child.kill()
    await ended
  }
}

async function answerOf(address: string, path: string) {
  const response = await fetch(address + path)
  const [type, body] = [response.headers.get('content-type')!.split(';')[0], await response.text()]
  const json = type === 'application/json' ? JSON.parse(body) : undefined
  const series = [...body.matchAll(/^(nodemend_\w+)\{(.*)\}/gm)].flatMap(([, metric, labels]) =>
    labels!.match(/\w+(?==")/g)!.map((label) => `${metric} ${label}`),
  )
  return { path, status: response.status, type, fields: unique([...fieldsOf(json), ...series]), json }
}

/**
 * Connects to w1, an SSH server that runs no command. Where its host key is trusted the error is `agent-start`, or
 * `authentication` without a login.
 */
export async function knock(user: Workplace, { hostKey = makeKey(), checking = 'yes', up = true, login = true }) {
  const server = await startSshServer({ hostKey, password: login ? PASSWORD : undefined, rc: 'exit 1' })
  if (!up) await server.close()
  const options = `-F /dev/null -o StrictHostKeyChecking=${checking} -o UserKnownHostsFile=/dev/null`
  const address = `ansible_host=127.0.0.1 ansible_port=${server.port}`
  user.write({ 'hosts.ini': `w1 ${address} ansible_password=${PASSWORD} ansible_ssh_common_args='${options}'\n` })
  const ended = await user.run('exec', 'w1', ...INVENTORY, '-m', 'ping', '--json')
  if (up) await server.close()
  return { status: ended.status, errors: errorsOf(ended).map(({ code }) => code) }
}
