#pragma once

#include <string_view>

namespace cordon::journal {

inline constexpr std::string_view kStyleSheet = R"css(
:root { color-scheme: light dark; --ink: #1b2229; --soft: #59646f; --line: #dde2e7; --paper: #fff;
  --wash: #f5f7f9; --good: #14683a; --notice: #855400; --bad: #b3202c;
  --mono: ui-monospace, Menlo, Consolas, "DejaVu Sans Mono", monospace }
@media screen and (prefers-color-scheme: dark) {
  :root { --ink: #e4e9ee; --soft: #9aa6b2; --line: #2d353e; --paper: #12161b; --wash: #1a2027;
    --good: #63d191; --notice: #eab84f; --bad: #ff8a8f } }
* { box-sizing: border-box; print-color-adjust: exact }
body { max-width: 68rem; margin: 0 auto; padding: 3rem 1.5rem; color: var(--ink);
  background: var(--paper); font: 15px/1.5 system-ui, sans-serif }
.plain { --tone: var(--ink) } .quiet { --tone: var(--soft) } .good { --tone: var(--good) }
.notice { --tone: var(--notice) } .bad { --tone: var(--bad) }
.kicker, th, .figures dt { color: var(--soft); font-size: .72rem; font-weight: 600;
  letter-spacing: .06em; text-transform: uppercase }
.kicker { margin: 0 }
h1 { margin: .2rem 0 .8rem; font: 600 1.7rem var(--mono); overflow-wrap: anywhere }
h2 { margin: 2.6rem 0 .6rem; padding-bottom: .4rem; border-bottom: 2px solid var(--ink);
  font-size: 1.1rem; break-after: avoid }
.ending { margin: 0 0 1rem; font-size: 1.15rem }
.ending .badge { margin-right: .4rem; font-size: .95rem }
.badge { display: inline-block; padding: .05em .6em; border-radius: .3em; color: var(--tone);
  background: color-mix(in srgb, var(--tone) 13%, transparent); font-size: .8rem;
  font-weight: 600; white-space: nowrap }
.integrity { margin: 1.2rem 0; padding: .7rem 1rem; border-left: 4px solid var(--tone);
  background: color-mix(in srgb, var(--tone) 8%, transparent) }
.integrity strong { display: block; color: var(--tone) }
.lead, footer, .note { color: var(--soft); font-size: .87rem }
.lead { margin: .4rem 0 .8rem }
dl, dd { margin: 0 }
.figures { display: grid; grid-template-columns: repeat(auto-fit, minmax(8.5rem, 1fr)); gap: .6rem }
.figures div { padding: .7rem 1rem; border: 1px solid var(--line); border-radius: .4rem }
.figures dd { font-size: 1.45rem; font-weight: 600; font-variant-numeric: tabular-nums }
.facts div { display: grid; grid-template-columns: 8.5rem minmax(0, 1fr); padding: .2rem 0 }
.facts dt { color: var(--soft); font-size: .9rem }
.facts dd, .subject { font: .85rem/1.65 var(--mono) }
dd, td, .what { white-space: pre-wrap; overflow-wrap: anywhere; unicode-bidi: isolate;
  overflow: clip }
table { width: 100%; margin-top: .4rem; border-collapse: collapse; font-size: .9rem }
th, td { padding: .4rem 1rem .4rem 0; border-bottom: 1px solid var(--line); text-align: left;
  vertical-align: top }
td { min-width: 4rem } td:first-child { min-width: 6rem }
tr, .moment { break-inside: avoid }
label { margin: 0 1.2rem 0 .2rem; font-size: .87rem }
.timeline { margin-top: .8rem; border-top: 1px solid var(--line) }
#denials:checked ~ .timeline > :not(.bad), #notable:checked ~ .timeline > :not(.bad, .notice) {
  display: none }
.moment { border-bottom: 1px solid var(--line); border-left: 4px solid transparent }
.moment.bad, .moment.notice { border-left-color: var(--tone) }
.moment.bad { background: color-mix(in srgb, var(--tone) 7%, transparent) }
.moment.quiet { color: var(--soft) }
.glance { display: grid; grid-template-columns: 2.6rem 4.4rem 4.6rem minmax(0, 1fr) 1rem;
  gap: .6rem; align-items: baseline; padding: .35rem .5rem }
summary { cursor: pointer } summary:hover { background: var(--wash) }
summary::after { content: "+"; color: var(--soft) } [open] > summary::after { content: "\2212" }
.seq, .time { color: var(--soft); font: .8rem var(--mono); text-align: right }
.note { display: block }
.moment .facts { margin: 0 .5rem .6rem 3.7rem; padding: .5rem .9rem; border-radius: .4rem;
  background: var(--wash) }
footer { margin-top: 2.5rem; overflow-wrap: anywhere }
@media (max-width: 40rem) { .facts div { display: block } .moment .facts { margin-left: .5rem }
  .glance { grid-template-columns: 2rem 4.6rem minmax(0, 1fr) 1rem } .time { display: none }
  section { overflow-x: auto } }
@media print { body { padding: 0 } input, label, summary::after { display: none } }
)css";

}  // namespace cordon::journal
