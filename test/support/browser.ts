import { existsSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { chromium } from 'playwright-core'

const OFFLINE = ['--disable-quic', '--disable-background-networking', '--disable-component-update', '--disable-sync']

export function launchChromium() {
  const executablePath = process.env
    .PATH!.split(delimiter)
    .map((folder) => join(folder, 'chromium'))
    .find((path) => existsSync(path))
  if (!executablePath) throw new Error('There is no chromium on PATH. Install the Debian package of that name.')
  return chromium.launch({ executablePath, args: OFFLINE })
}
export const PHONE = { viewport: { width: 375, height: 700 } }

export function scrollsSideways(page): Promise<boolean> {
  return page.evaluate('document.documentElement.scrollWidth > document.documentElement.clientWidth')
}
