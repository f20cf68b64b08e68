import { delimiter } from 'node:path'
import { controllerEnv, inLab, renew, writeInventory } from '../lab/lab.ts'
import { installAnsible } from './install.ts'

export function labSite(inventory: string, env = {}) {
  return { inventory, prefix: inLab, address: '10.213.0.1', env: { ...controllerEnv, ...env } }
}

/** Gives a host of the running lab, and the controller, what the case's settings ask for. */
export async function siteOn(host: string, testCase) {
  if (testCase.packages) await renew(host, testCase.packages)
  return labSite(await writeInventory([host]), testCase.ansible && withAnsible())
}

/** Last on the PATH, since its folder has a Python and other programs too. */
export function withAnsible() {
  return { PATH: `${process.env.PATH}${delimiter}${installAnsible()}` }
}
