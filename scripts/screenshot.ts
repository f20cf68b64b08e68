// `node --import=tsx scripts/screenshot.ts`: draws docs/overview.png from the sample history. It needs Chromium.
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { packagePath } from '#controller/model/paths.ts'
import { launchChromium } from '../test/support/browser.ts'
import { storeSampleHistory } from '../test/support/sample-history.ts'
import { startServing } from '../test/support/serving.ts'

const state = (process.env.XDG_STATE_HOME = mkdtempSync(join(tmpdir(), 'nodemend-sample-')))
storeSampleHistory()
const [{ url, stop }, browser] = await Promise.all([startServing(), launchChromium()])
const page = await browser.newPage({ viewport: { width: 1200, height: 812 } })
await page.goto(url)
await page.screenshot({ path: packagePath('docs/overview.png') })
await Promise.all([browser.close(), stop()])
rmSync(state, { recursive: true })
