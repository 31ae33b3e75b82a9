import type { Link } from "../../../shared/protocol/link.ts";
import { HostNotice } from "../../../shared/protocol/messages/host.ts";
import type { Remark } from "../../cockpit/launch-log.ts";

/** The capsule shows three toasts at once. */
const SHOWN_WARNINGS = 2;

/** A warm launch is over before its lines can be read, so those that matter are shown again in the instance. */
export function showAsToasts(link: Link, remarks: readonly Remark[]): void {
  const vital = remarks.filter((remark) => remark.vital).map(({ text }) => text);
  if (vital.length > 0) link.emit(HostNotice, { text: vital.join(" "), failed: false });
  const warnings = remarks.filter(({ warning }) => warning).map(({ text }) => text);
  if (warnings.length > SHOWN_WARNINGS) {
    const rest = warnings.splice(SHOWN_WARNINGS - 1);
    warnings.push(`${rest.length} more warnings are in your terminal; detach to read them.`);
  }
  for (const text of warnings) link.emit(HostNotice, { text, failed: true });
}
