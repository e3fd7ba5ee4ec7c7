// Package broker connects paper trading to a market.
//
// Implement [Broker], serve it with [Handler], and give its address to "chanlun paper --gateway".
// If it is also a [Simulation], "chanlun drill --gateway" can test it against faults. [Client] is the
// other end of that protocol, and [Simulator] the reference to compare with.
//
// # Conventions
//
// Every call may be repeated, and a repeat changes nothing. An order's ID is chosen by the caller and
// is the same on every attempt. What happens to an order is a list of numbered reports that only
// grows; each answer carries the whole list, and the caller applies each report once.
//
// An error means that the outcome is not known. A refusal is known, so it is a report, not an error.
//
// Prices are raw, quantities count units or contracts, and times are Unix milliseconds.
//
// # Glossary
//
//	委托  wěituō    order
//	回报  huíbào    report
//	成交  chéngjiāo fill
//	撤单  chèdān    cancel
//	废单  fèidān    refused order
//	持仓  chícāng   position
//	开平  kāipíng   effect: open or close
package broker
