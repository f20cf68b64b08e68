import { once } from 'node:events'
import { existsSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { chromium } from 'playwright-core'
import { startNodemend } from './cli.ts'

const OFFLINE = ['--disable-quic', '--disable-background-networking', '--disable-component-update', '--disable-sync']

export function launchChromium() {
  const executablePath = process.env
    .PATH!.split(delimiter)
    .map((folder) => join(folder, 'chromium'))
    .find((path) => existsSync(path))
  if (!executablePath) throw new Error('There is no chromium on PATH. Install the Debian package of that name.')
  return chromium.launch({ executablePath, args: OFFLINE })
}

/** `nodemend serve` on a free port, for the state folder of this process. */
export async function startServing() {
  const { child, output, ended } = startNodemend(['serve', '--port=0'], {
    env: { XDG_STATE_HOME: process.env.XDG_STATE_HOME },
  })
  await Promise.race([once(child.stdout, 'data'), ended])
  const url = /http:\S+/.exec(output.stdout)?.[0]
  if (!url) throw new Error(`nodemend serve did not start: ${output.stderr}`)
  return { url, stop: () => (child.kill(), ended) }
}
