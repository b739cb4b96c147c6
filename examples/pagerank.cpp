// PageRank of a graph of `from<TAB>to` lines: a page's rank is 0.15 plus 0.85 of the rank that its
// inbound links share out. An iterative job: each round reads the typed records of the one before.
//
//     pagerank --rounds 50 examples/data/links.tsv ranks

#include <stdexcept>

#include <millrace/millrace.hpp>

namespace mr = millrace;

constexpr double kDamping = 0.85;

// A page, or on its way to the reducer a part of one: some of its rank, or some of its links.
struct Page {
  double rank = 0;
  std::vector<std::string> links{};
  MILLRACE_FIELDS(rank, links)
};

struct ParseLink : mr::Mapper<mr::Offset, mr::Text, mr::Text, Page> {
  void map(mr::Offset, mr::Text line, Context& context) override {
    if (line.empty()) return;
    const std::size_t tab = line.find('\t');
    if (tab == mr::Text::npos || tab != line.rfind('\t')) {
      throw std::invalid_argument("expected two pages with a tab between them");
    }
    const std::string target(line.substr(tab + 1));
    context.write(line.substr(0, tab), Page{.links = {target}});
    context.write(target, Page{});  // It exists even if it links nowhere.
  }
};

struct ShareRank : mr::Mapper<mr::Text, Page, mr::Text, Page> {
  void map(mr::Text name, const Page& page, Context& context) override {
    context.write(name, Page{.links = page.links});
    for (mr::Text target : page.links) {
      context.write(target, Page{.rank = kDamping * page.rank / page.links.size()});
    }
  }
};

class AssemblePage : public mr::Reducer<mr::Text, Page, mr::Text, Page> {
 public:
  static constexpr bool stateless = true;

  explicit AssemblePage(double base_rank) : base_rank_(base_rank) {}

  void reduce(mr::Text name, Values parts, Context& context) override {
    Page page{.rank = base_rank_};
    for (const Page& part : parts) {
      page.rank += part.rank;
      page.links.insert(page.links.end(), part.links.begin(), part.links.end());
    }
    context.write(name, page);
  }

 private:
  double base_rank_;
};

struct KeepRank : mr::Mapper<mr::Text, Page, mr::Text, double> {
  void map(mr::Text name, const Page& page, Context& context) override {
    context.write(name, page.rank);
  }
};

void pagerank(const mr::CommandLine& command) {
  const int rounds = command.get<int>("rounds");
  if (rounds < 0) throw mr::UsageError("--rounds must not be negative");
  auto load = mr::Job("load").mapper<ParseLink>().reducer<AssemblePage>(1.0);
  auto pages = command.first_step(load).run_to_dataset();
  for (int round = 1; round <= rounds; ++round) {
    auto share = mr::Job("round " + std::to_string(round))
                     .mapper<ShareRank>()
                     .reducer<AssemblePage>(1 - kDamping);
    pages = command.step(share.input(pages)).run_to_dataset();
  }
  command.last_step(mr::Job("report").mapper<KeepRank>().input(pages)).run();
}

int main(int argc, char** argv) {
  const mr::Usage usage{.summary = "Ranks the pages of a graph of links.",
                        .options = {{"rounds", 30, "times to share out the ranks"}}};
  return mr::run_main(usage, pagerank, argc, argv);
}
