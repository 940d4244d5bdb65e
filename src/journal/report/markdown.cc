#include "cordon/base/markdown.h"

#include "cordon/base/text.h"
#include "report/page.h"

// GitHub-flavoured Markdown. Text from the journal never begins a line.
namespace cordon::journal {
namespace {

std::string MarkdownFacts(const Facts& facts) {
  std::string text;
  for (const Fact& fact : facts.list()) {
    text += fmt::format("- **{}:** {}\n", fact.label, Markdown(fact.text));
  }
  return text.empty() ? text : text + "\n";
}

std::string MarkdownTable(const Table& table) {
  if (table.rows.empty()) return {};
  std::string text = fmt::format("| {} |\n|", Join(table.columns, " | "));
  for (std::size_t i = 0; i < table.columns.size(); ++i) text += "---|";
  for (const Row& row : table.rows) {
    text += "\n|";
    for (std::size_t i = 0; i < row.cells.size(); ++i) {
      const bool strong = i == 1 && (row.tone == Tone::kBad || row.tone == Tone::kNotice);
      text += fmt::format(" {0}{1}{0} |", strong ? "**" : "", Markdown(row.cells[i]));
    }
  }
  return text + "\n\n";
}

std::string MarkdownChapter(const Chapter& chapter) {
  return fmt::format("## {}\n\n{}{}{}", chapter.title,
                     chapter.lead.empty() ? "" : chapter.lead + "\n\n",
                     MarkdownFacts(chapter.facts), MarkdownTable(chapter.table));
}

Chapter TimelineChapter(const Page& page) {
  Chapter chapter{.title = "Timeline",
                  .lead = page.timeline_lead,
                  .table = {.columns = {"Record", "Event", "Time", "What", "Note"}}};
  for (const auto& [seq, time, entry, facts] : page.timeline) {
    chapter.table.rows.push_back(
        {entry.tone, {std::to_string(seq), entry.label, time, entry.subject, entry.note}});
  }
  return chapter;
}

}  // namespace

std::string RenderMarkdown(const Page& page) {
  std::string text = fmt::format("# Cordon run {}\n\n**Outcome: {}.** {}\n\n{}> **{}.** {}\n\n{}",
                                 Markdown(page.run), Markdown(page.outcome), Markdown(page.ending),
                                 MarkdownFacts(page.cause), page.integrity,
                                 Markdown(page.integrity_detail), MarkdownFacts(page.figures));
  for (const Chapter& chapter : page.chapters) text += MarkdownChapter(chapter);
  return text + MarkdownChapter(TimelineChapter(page)) + page.colophon + "\n";
}

}  // namespace cordon::journal
