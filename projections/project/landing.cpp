#include "projections/project/projector.hpp"

namespace meshledger::projections {

void Projector::operator()(const TestsRan& /*event*/) const {}
void Projector::operator()(const RevisionRequested& /*event*/) const {}
void Projector::operator()(const LandingQueued& /*event*/) const {}
void Projector::operator()(const LandingMoved& /*event*/) const {}
void Projector::operator()(const WorkDiscarded& /*event*/) const {}

void TextEraser::operator()(const TestsRan& /*event*/) const {}
void TextEraser::operator()(const RevisionRequested& /*event*/) const {}
void TextEraser::operator()(const LandingQueued& /*event*/) const {}
void TextEraser::operator()(const LandingMoved& /*event*/) const {}

}  // namespace meshledger::projections
