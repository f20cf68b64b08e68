import type { Readable } from 'node:stream'
import { NodemendError } from '#lib/errors.ts'
import { abortOnError, startScript, withTimeout } from './script.ts'
import { connectionLost, ignore, type Channel, type ExecOptions, type HostShell } from './shell.ts'

const MOST_OUTPUT_MIB = 16

export async function execute(remote: HostShell, command: string, options: ExecOptions = {}) {
  if (options.user === undefined && !options.posix) {
    const channel = await withTimeout(remote.target, 'sshd did not start a command', remote.shell.open(command))
    channel.stdin.end()
    return finish(channel, collect(channel.stderr))
  }
  let allStderr!: Promise<string>
  const onOpen = (channel: Channel) => void (allStderr = collect(channel.stderr)).catch(ignore)
  const { channel, marker } = await startScript(remote, command, { ...options, onOpen })
  channel.stdin.end()
  const result = await finish(channel, allStderr)
  return { ...result, stderr: result.stderr.split(marker).at(-1)! }
}

export async function finish(channel: Channel, errors: Promise<string> | string = '') {
  const [stdout, stderr, rc] = await abortOnError(channel, Promise.all([collect(channel.stdout), errors, channel.exit]))
  if (rc === undefined) throw connectionLost()
  return { rc, stdout, stderr }
}

function collect(stream: Readable): Promise<string> {
  return new Promise((resolve, reject) => {
    let text = ''
    stream.setEncoding('utf8').on('data', (piece: string) => {
      if (text.length <= MOST_OUTPUT_MIB * 1024 * 1024) return void (text += piece)
      const hint = 'Send the output to a file on the host.'
      reject(new NodemendError('protocol', `The command printed more than ${MOST_OUTPUT_MIB} MiB.`, { hint }))
    })
    if (stream.readableEnded) resolve(text)
    stream.once('end', () => resolve(text)).once('close', () => resolve(text))
    stream.resume()
  })
}
