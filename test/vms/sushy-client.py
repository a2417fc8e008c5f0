"""Drives a system with Ironic's Redfish client, and prints what it read.

Arguments: the service's URL, its CA file, the user, the password, the system, and an image's URL.
"""

import json
import sys

import sushy

url, ca, username, password, name, image = sys.argv[1:]
auth = sushy.auth.SessionOrBasicAuth(username=username, password=password)
system = sushy.Sushy(url, verify=ca, auth=auth).get_system(f"/redfish/v1/Systems/{name}")
seen = {"macs": list(system.ethernet_interfaces.summary), "before": system.power_state.value}

[drive] = system.virtual_media.get_members()
seen["managerHasDrive"] = system.managers[0].virtual_media.members_identities == (drive.path,)
drive.insert_media(image, inserted=True, write_protected=True)
system.set_system_boot_options(
    sushy.BootSource.CD, sushy.BootSourceOverrideEnabled.ONCE, sushy.BootSourceOverrideMode.LEGACY
)
system.refresh()
seen["override"] = [system.boot.target.value, system.boot.enabled.value, system.boot.mode.value]

system.reset_system(sushy.ResetType.ON)
system.refresh()
drive.refresh()
seen.update(after=system.power_state.value, overrideAfter=system.boot.enabled.value, image=drive.image)
print(json.dumps(seen))
