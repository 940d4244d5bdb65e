#include "cordon/base/text.h"
#include "report/page.h"
#include "report/style.h"

// Text from the journal only ever goes between tags, through Html, and never into an attribute.
namespace cordon::journal {
namespace {

// The policy is a second line of defence: were any markup to get through, it could neither run nor
// fetch anything.
constexpr std::string_view kHead = R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy"
 content="default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
)";

constexpr std::string_view kTimelineChoices =
    R"(<input type="radio" name="show" id="all" checked><label for="all">Everything</label>
<input type="radio" name="show" id="notable"><label for="notable">Denials and auto-accepts</label>
<input type="radio" name="show" id="denials"><label for="denials">Denials</label>
)";

std::string Html(std::string_view text) {
  constexpr std::string_view kSpecial = "&<>\"";
  constexpr auto kEntities = Names("&amp;", "&lt;", "&gt;", "&quot;");
  std::string html;
  for (const char c : Printable(text, Newlines::kKeep)) {
    const std::size_t special = kSpecial.find(c);
    html += special == std::string_view::npos ? std::string_view(&c, 1) : kEntities.at(special);
  }
  return html;
}

std::string Badge(Tone tone, std::string_view text) {
  return fmt::format(R"(<span class="badge {}">{}</span>)", Name(tone), Html(text));
}

std::string HtmlFacts(const Facts& facts, std::string_view style = "facts") {
  if (facts.list().empty()) return {};
  std::string html = fmt::format("<dl class=\"{}\">\n", style);
  for (const Fact& fact : facts.list()) {
    html += fmt::format("<div><dt>{}</dt><dd>{}</dd></div>\n", Html(fact.label), Html(fact.text));
  }
  return html + "</dl>\n";
}

std::string HtmlTable(const Table& table) {
  if (table.rows.empty()) return {};
  std::string html = "<table>\n<thead><tr>";
  for (const std::string& column : table.columns) html += fmt::format("<th>{}</th>", Html(column));
  html += "</tr></thead>\n";
  for (const Row& row : table.rows) {
    html += "<tr>";
    for (std::size_t i = 0; i < row.cells.size(); ++i) {
      const bool badge = i == 1 && row.tone != Tone::kPlain;
      html +=
          fmt::format("<td>{}</td>", badge ? Badge(row.tone, row.cells[i]) : Html(row.cells[i]));
    }
    html += "</tr>\n";
  }
  return html + "</table>\n";
}

std::string HtmlSection(std::string_view title, std::string_view lead, std::string_view body) {
  return fmt::format("<section>\n<h2>{}</h2>\n{}{}</section>\n", Html(title),
                     lead.empty() ? "" : fmt::format("<p class=\"lead\">{}</p>\n", Html(lead)),
                     body);
}

std::string HtmlMoment(const Moment& moment) {
  const Entry& entry = moment.entry;
  const std::string glance = fmt::format(
      R"(<span class="seq">{}</span><span class="time">{}</span><span>{}</span>)"
      R"(<span class="what"><span class="subject">{}</span><span class="note">{}</span></span>)",
      moment.seq, Html(moment.time), Badge(entry.tone, entry.label), Html(Printable(entry.subject)),
      Html(Printable(entry.note)));
  const bool opens = !moment.facts.list().empty();
  return fmt::format(
      "<{0} class=\"moment {2}\" id=\"r{3}\"><{1} class=\"glance\">{4}</{1}>{5}</{0}>\n",
      opens ? "details" : "div", opens ? "summary" : "div", Name(entry.tone), moment.seq, glance,
      HtmlFacts(moment.facts));
}

std::string HtmlHeader(const Page& page) {
  return fmt::format(
      "<header>\n<p class=\"kicker\">Cordon run report</p>\n<h1>{}</h1>\n"
      "<p class=\"ending\">{} {}</p>\n{}<p class=\"integrity {}\"><strong>{}</strong> {}</p>\n"
      "{}</header>\n",
      Html(page.run), Badge(page.tone, page.outcome), Html(page.ending), HtmlFacts(page.cause),
      Name(page.integrity_tone), Html(page.integrity), Html(page.integrity_detail),
      HtmlFacts(page.figures, "figures"));
}

}  // namespace

std::string RenderHtml(const Page& page) {
  std::string html =
      fmt::format("{}<title>Cordon run {}: {}</title>\n<style>{}</style>\n{}<main>\n", kHead,
                  Html(page.run), Html(page.outcome), kStyleSheet, HtmlHeader(page));
  for (const Chapter& chapter : page.chapters) {
    html += HtmlSection(chapter.title, chapter.lead,
                        HtmlFacts(chapter.facts) + HtmlTable(chapter.table));
  }
  std::string timeline = std::string(kTimelineChoices) + "<div class=\"timeline\">\n";
  for (const Moment& moment : page.timeline) timeline += HtmlMoment(moment);
  html += HtmlSection("Timeline", page.timeline_lead, timeline + "</div>\n");
  return html + fmt::format("</main>\n<footer>{}</footer>\n</html>\n", Html(page.colophon));
}

}  // namespace cordon::journal
