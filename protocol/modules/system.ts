import type { Spec } from './spec.ts'
import { command, raw, script, shell } from './system/commands.ts'
import { ping, reboot, setup, waitFor, waitForConnection } from './system/host.ts'
import { modprobe, sysctl } from './system/kernel.ts'
import { anyPackage, apt, dnf } from './system/packages.ts'
import { service, systemd } from './system/services.ts'

export const specs: Spec[] = [
  command,
  shell,
  raw,
  script,
  service,
  systemd,
  sysctl,
  modprobe,
  anyPackage,
  apt,
  dnf,
  reboot,
  waitFor,
  waitForConnection,
  ping,
  setup,
]
