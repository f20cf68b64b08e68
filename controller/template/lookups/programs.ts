// The lookups that run a program on the controller. Templates cannot wait, so a request is a program too.
import { spawnSync } from 'node:child_process'
import { errnoOf } from '#lib/errors.ts'
import { MIB } from '../../files/disk.ts'
import { oneOf } from '../values/call.ts'
import { onlyOnDemand } from '../values/effects.ts'
import { entriesOf } from '../values/lazy.ts'
import { failed } from '../values/limits.ts'
import { toText } from '../values/text.ts'
import { asString } from '../values/types.ts'
import type { Builtins, Call } from '../values/values.ts'
import { optionsOf, playbookDir, termsOf, UNSET } from './options.ts'

const URL_OPTIONS = {
  split_lines: true,
  validate_certs: true,
  ca_path: '',
  use_proxy: true,
  use_netrc: true,
  username: '',
  password: '',
  force_basic_auth: false,
  headers: UNSET,
  http_agent: 'ansible-httpget',
  follow_redirects: 'all',
  force: false,
  timeout: 10,
}
const FOLLOWS = { all: true, urllib2: true, safe: true, yes: true, none: false, no: false }

export const programLookups: Builtins = {
  lines: (call) => termsOf(call).flatMap((command) => linesOf(runFor(call, '/bin/sh', ['-c', command]))),
  pipe: (call) => termsOf(call).map((command) => runFor(call, '/bin/sh', ['-c', command]).trimEnd()),
  url: (call) => {
    const options = optionsOf(call, URL_OPTIONS)
    const texts = call.args.map((url) =>
      runFor(call, 'curl', ['-q', '--config', '-'], curlConfig(asString(url), options)),
    )
    return options.split_lines ? texts.flatMap(linesOf) : texts
  },
}

export function runFor(call: Call, program: string, args: string[], input = ''): string {
  onlyOnDemand(call.name)
  if (args.join().includes('\0')) throw failed(`A term of \`${call.name}\` has a NUL in it.`)
  const options = { cwd: playbookDir(call), input, encoding: 'utf8', maxBuffer: 32 * MIB } as const
  const { error, status, signal, stdout, stderr } = spawnSync(program, args, options)
  if (status === 0) return stdout
  if (errnoOf(error) === 'ENOENT')
    throw failed(`The lookup \`${call.name}\` needs ${program}.`, 'Install it on this machine.')
  const cause = signal ? (errnoOf(error) ?? signal) : `status ${status}`
  throw failed(`The lookup \`${call.name}\` ended with ${cause}.`, stderr?.trim().slice(-500) || undefined)
}

function linesOf(text: string): string[] {
  return text === '' ? [] : text.replace(/\r?\n$/, '').split(/\r\n?|\n/)
}

/** Not arguments, which other users of the machine could read. */
function curlConfig(url: string, options: typeof URL_OPTIONS): string {
  const headers = [...entriesOf(options.headers ?? {}), ...(options.force ? [['Cache-Control', 'no-cache']] : [])]
  const settings: [string, string | boolean][] = [
    ['url', url],
    ['proto', '=http,https'],
    ...['silent', 'show-error', 'fail', 'globoff'].map((flag): [string, true] => [flag, true]),
    ['location', oneOf(FOLLOWS, options.follow_redirects, '`follow_redirects`')],
    ['insecure', !options.validate_certs],
    ['cacert', options.ca_path],
    ['noproxy', !options.use_proxy && '*'],
    ['netrc-optional', options.use_netrc],
    ['user', options.username && `${options.username}:${options.password}`],
    ['anyauth', options.username !== '' && !options.force_basic_auth],
    ['user-agent', options.http_agent],
    ['connect-timeout', String(options.timeout)],
    ['speed-time', String(options.timeout)],
    ...headers.map(([name, value]): [string, string] => ['header', `${name}: ${toText(value)}`]),
  ]
  const lines = settings.map(([name, value]) => {
    if (typeof value === 'boolean' || value === '') return value ? name : ''
    if (/\p{Cc}/u.test(value)) throw failed('A term or an option of `url` has a line end or another control character.')
    return `${name} = ${JSON.stringify(value)}`
  })
  return lines.join('\n')
}
